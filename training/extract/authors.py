"""Which authors of the real turns are never fitted on."""

import zlib


def is_kept_aside(author: str) -> bool:
    return zlib.crc32(author.encode()) % 5 == 3


def is_kept_aside_abroad(author: str) -> bool:
    """For other languages. None of the authors above codes in one, so three who do are added."""
    return is_kept_aside(author) or author in ("a038", "a068", "a107")
