"""Finding what the user asked us not to keep."""

import re

_OFF_THE_RECORD = r"(?i)\boff[ -]the[ -]record\b|\b(?:do not|don['’]?t) remember this\b"


def is_off_the_record(text: str) -> bool:
    """Whether the speaker asks that this message not be kept."""
    return re.search(_OFF_THE_RECORD, text) is not None
