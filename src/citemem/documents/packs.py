"""Packing Git objects as deltas. Otherwise each change would store a large file whole.

dulwich's own search for deltas is too slow for this, and one version of a memory file nearly
always differs from the one before in a single stretch.
"""

import io
from collections.abc import Iterator
from pathlib import Path

from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, ObjectID, ShaFile
from dulwich.pack import (
    REF_DELTA,
    UnpackedObject,
    full_unpacked_object,
    write_pack_data,
    write_pack_index,
)

from citemem.documents.alignment import common_ends
from citemem.store.files import write_atomically

_LONGEST_CHAIN = 128
_MOST_COPIED = 0xFFFF
_MOST_INSERTED = 0x7F


class Packer:
    """Collects objects, oldest first, into one pack."""

    def __init__(self, store: DiskObjectStore) -> None:
        self._store = store
        self._records: dict[bytes, UnpackedObject] = {}
        self._latest: dict[bytes, tuple[bytes, bytes, int]] = {}

    def add(self, item: ShaFile) -> None:
        sha = bytes.fromhex(item.id.decode())
        if sha in self._records:
            return
        self._records[sha] = full_unpacked_object(item)
        if not isinstance(item, Blob):
            return
        data = item.as_raw_string()
        # Versions of one file are told by their first line.
        family = data[:80].partition(b"\n")[0]
        base_sha, base, chain = self._latest.get(family, (b"", b"", _LONGEST_CHAIN))
        is_delta = chain < _LONGEST_CHAIN and len(delta := _delta(base, data)) < len(data) // 2
        if is_delta:
            self._records[sha] = UnpackedObject(
                REF_DELTA, delta_base=base_sha, decomp_chunks=[delta], sha=sha
            )
        self._latest[family] = (sha, data, chain + 1 if is_delta else 0)

    def write(self) -> None:
        """Write the pack and its index.

        dulwich's `add_pack_data` would expand every delta again.
        """
        stream, index = io.BytesIO(), io.BytesIO()
        records, count = iter(self._records.values()), len(self._records)
        placed, checksum = write_pack_data(
            stream, records, self._store.object_format, num_records=count
        )
        write_pack_index(index, sorted((sha, *where) for sha, where in placed.items()), checksum)
        name = Path(self._store.pack_dir, f"pack-{checksum.hex()}")
        write_atomically(name.with_suffix(".pack"), stream.getvalue())
        write_atomically(name.with_suffix(".idx"), index.getvalue())
        self._records, self._latest = {}, {}


def _delta(base: bytes, data: bytes) -> bytes:
    """Git's instructions: copy the shared start, insert the middle, copy the shared end."""
    head, tail = common_ends(base, data)
    # Whole lines are inserted, so that a scan of what is stored sees every word in one piece.
    head = data.rfind(b"\n", 0, head) + 1
    tail = len(data) - (data.find(b"\n", len(data) - tail) + 1 or len(data))
    middle = data[head : len(data) - tail]
    chunks = (middle[at : at + _MOST_INSERTED] for at in range(0, len(middle), _MOST_INSERTED))
    inserts = b"".join(bytes([len(chunk)]) + chunk for chunk in chunks)
    sizes = _varint(len(base)) + _varint(len(data))
    return sizes + _copies(0, head) + inserts + _copies(len(base) - tail, len(base))


def stored_bytes(store: DiskObjectStore) -> Iterator[bytes]:
    """All that the objects hold, reachable or not. A delta gives only the lines that it adds."""
    for pack in store.packs:
        for record in pack.data.iter_unpacked():
            data = b"".join(record.decomp_chunks)
            yield data if record.delta_base is None else _inserted(data)
    for file in Path(store.path).glob("??/" + "[0-9a-f]" * 38):
        yield store[ObjectID((file.parent.name + file.name).encode())].as_raw_string()


def _inserted(delta: bytes) -> bytes:
    at, parts = 0, []
    for _size in range(2):
        while delta[at] & 0x80:
            at += 1
        at += 1
    while at < len(delta):
        code, at = delta[at], at + 1
        is_copy = code & 0x80
        parts.append(b"\n" if is_copy else delta[at : at + code])
        at += (code & 0x7F).bit_count() if is_copy else code
    return b"".join(parts)


def _copies(start: int, stop: int) -> bytes:
    """0xBF is a copy with four bytes of offset and two of length."""
    return b"".join(
        b"\xbf" + at.to_bytes(4, "little") + min(_MOST_COPIED, stop - at).to_bytes(2, "little")
        for at in range(start, stop, _MOST_COPIED)
    )


def _varint(number: int) -> bytes:
    return (
        bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
    )
