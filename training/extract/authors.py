"""Which authors of the real turns are never fitted on."""

import zlib


def is_kept_aside(author: str) -> bool:
    return zlib.crc32(author.encode()) % 5 == 3
