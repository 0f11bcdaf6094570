"""Hashing without `hashlib`, which loads OpenSSL and so takes a twentieth of a hook's time.

The standard library's `random` module goes to Python's own implementations for the same reason.
"""

import sys

from citemem.quick_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashlib import blake2b, sha256
else:
    try:
        from _blake2 import blake2b

        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import blake2b, sha256

__all__ = ["blake2b", "sha256_hex"]

_WORTH_OPENSSL = 300_000
"""From so many bytes on, OpenSSL's faster code repays the time that it takes to load."""


def sha256_hex(data: bytes) -> str:
    if len(data) < _WORTH_OPENSSL:
        return sha256(data).hexdigest()
    import hashlib

    return hashlib.sha256(data).hexdigest()
