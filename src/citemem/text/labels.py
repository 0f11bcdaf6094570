"""The names that hosts give to sessions, speakers and senders."""

from functools import partial

from citemem.errors import InputError
from citemem.text.words import storable

_MAX_LABEL = 500


def check_label(what: str, label: object) -> str:
    if not isinstance(label, str) or not 0 < len(label) <= _MAX_LABEL or label != storable(label):
        raise InputError(
            f"{repr(label)[:60]} cannot be a {what}. Give text of 1 to {_MAX_LABEL} characters."
        )
    return label


def sender_name(platform: str, user: str, room: str = "") -> str:
    """Return `PLATFORM:ID/ROOM`. Each part is escaped, so that no two senders get the same."""
    from urllib.parse import quote

    escape = partial(quote, errors="surrogatepass")
    name = f"{escape(platform.lower(), '')}:{escape(user, '@+:=')}"
    return f"{name}/{escape(room, '@+:=')}" if room else name
