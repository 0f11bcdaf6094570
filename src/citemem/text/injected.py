"""Putting stored text into a prompt, inside the block that marks it as memory."""

import re

from citemem.text.machine import INJECTED_TAG
from citemem.text.words import printable


def inert(text: str) -> str:
    """Escape stored text, so that it can neither close the block nor start a line in it."""
    if "<" in text or "&lt;" in text:
        text = re.sub(r"(?i)(?:<|&lt;)(?=[\s/]{0,20}citemem)", "‹", text)
    return "\n  ".join(printable(text).strip().splitlines())


def wrap(body: str) -> str:
    return f"<{INJECTED_TAG}>\n{body.strip()}\n</{INJECTED_TAG}>"
