"""Bytes to text. A byte-order mark decides the encoding, and without one it is UTF-8."""

import codecs
from collections.abc import Iterator

from citemem.errors import InputError
from citemem.quick_typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from typing import IO

BOM = "\ufeff"

_CHUNK_BYTES = 1 << 16
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}


class Encoding(NamedTuple):
    """How a file was saved: a codec's name, and whether a byte-order mark led."""

    name: str = "utf-8"
    bom: bool = False

    def encode(self, text: str) -> bytes:
        """The bytes that save `text` the same way."""
        return (BOM + text if self.bom else text).encode(self.name)


def detect_encoding(head: bytes) -> Encoding:
    """The encoding that a file's first bytes declare."""
    marked = (Encoding(name, bom=True) for name, mark in _MARKS.items() if head.startswith(mark))
    return next(marked, Encoding())


def decode(data: bytes, name: str = "The file") -> tuple[str, Encoding]:
    """A whole file's text, without its mark and with its line ends as they are."""
    encoding = detect_encoding(data)
    try:
        text = data.decode(encoding.name)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding.name, "replace").count("\n") + 1
        raise InputError(
            f"{name} is not {encoding.name.upper()} text (line {line}). Save it as UTF-8."
        ) from None
    if "\0" in text:
        # UTF-16 without its mark can be valid UTF-8, with a zero byte beside each letter.
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{name} holds a zero byte (line {line}), so is not text. Save it as UTF-8."
        )
    return text.removeprefix(BOM), encoding


def utf8_chunks(stream: "IO[bytes]") -> Iterator[bytes]:
    """A stream of any size as UTF-8, without its mark.

    Bad bytes stay bad, so that a reader can report the one record that holds them and go on.
    """
    chunk = stream.read(_CHUNK_BYTES)
    encoding = detect_encoding(chunk)
    chunk = chunk.removeprefix(encoding.encode(""))
    decoder = codecs.getincrementaldecoder(encoding.name)("surrogatepass")
    while chunk:
        if encoding.name == "utf-8":
            yield chunk
        else:
            try:
                yield decoder.decode(chunk).encode("utf-8", "surrogatepass")
            except UnicodeDecodeError:
                raise InputError(
                    f"The file is not {encoding.name.upper()} text. Save it as UTF-8."
                ) from None
        chunk = stream.read(_CHUNK_BYTES)
