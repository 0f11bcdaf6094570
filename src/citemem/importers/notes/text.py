"""A memory file's bytes as text."""

from citemem.errors import InputError, LimitError
from citemem.importers.source import Source
from citemem.text.decoding import detect_encoding
from citemem.text.machine import strip_injected
from citemem.text.private import without_private
from citemem.text.words import storable

MAX_FACTS_FILE_BYTES = 1_000_000
MAX_LOG_BYTES = 32_000_000

DAMAGED = "\N{REPLACEMENT CHARACTER}"
"""Stands for bytes that are not text. Their line stays, since it may be the heading of others."""


def read_text(source: Source, limit: int) -> str:
    """The text without private parts. Each line that holds bad bytes is reported."""
    with source.open() as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise LimitError(f"The file is past the limit of {limit // 1_000_000} MB. Split it.")
    encoding = detect_encoding(data).name
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    # UTF-16 without its mark has a zero byte beside each letter.
    if text.count("\0") > 3 + len(text) // 20:
        raise InputError("The file holds zero bytes, so is not text. Save it as UTF-8.")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", DAMAGED)
    for number, line in enumerate(text.split("\n") if DAMAGED in text else (), 1):
        if DAMAGED in line:
            source.report(
                number,
                f"the line is not {encoding.upper()} text; mend it or save the file as UTF-8",
            )
    return without_private(storable(strip_injected(text)))
