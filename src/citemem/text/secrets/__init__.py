"""Finding secrets, so that they are never stored.

`formats` knows secrets by a fixed form, `named` by the name beside them, and `unnamed` by their
own look; `shapes` judges a value. Hooks call this on every turn, so a pattern is compiled only
when one of its cues is in the text, and every repeat in it is bounded.
"""

from collections.abc import Iterator

from citemem.text.secrets.shapes import REDACTED as REDACTED
from citemem.text.secrets.shapes import Found


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted]`."""
    # Taking one secret out can bring a label next to another, so go on until nothing is left.
    for _ in range(5):
        spans = sorted(span for _, span in _secrets(text))
        if not spans:
            break
        pieces, position = [], 0
        for start, end in spans:
            if start >= position:
                pieces += [text[position:start], REDACTED]
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text


def find_secret(text: str) -> str | None:
    """The kind of a secret in the text, such as "API key", or None."""
    return next((kind for kind, _ in _secrets(text)), None)


def _secrets(text: str) -> Iterator[Found]:
    # A conversation's start has no turn to search, and is spared these.
    from citemem.text.secrets.formats import in_known_formats
    from citemem.text.secrets.named import beside_names, in_tables
    from citemem.text.secrets.unnamed import chosen_passwords, random_strings

    for find in (in_known_formats, beside_names, in_tables, random_strings, chosen_passwords):
        for kind, (start, end) in find(text):
            if REDACTED[:-1] not in text[start:end]:
                yield kind, (start, end)
