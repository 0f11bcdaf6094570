"""The backup file: JSON Lines between a header and a checksum, perhaps gzipped.

The columns are spelled out here, not read from the schema, so that a migration cannot change the
format unnoticed.
"""

import gzip
import hashlib
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from citemem.errors import InputError, LimitError, NotFoundError
from citemem.text.decoding import detect_encoding

NAME = "citemem-backup"
VERSION = 2

Record = dict[str, Any]

# A column is a number, or text if marked with $.
_COLUMNS = {
    "profiles": "created $hash_key frozen",
    "marks": "$name $value",
    "personas": "$name archived",
    "project_aliases": "$alias $project $birthmark",
    "sessions": "id $name $host $project $persona automated started last_at last_turn compacted "
    "loose_tokens",
    "turns": "id session $role $speaker $ref at utc_offset recorded $project $persona $dream "
    "failures scripted metadata $hash $text",
    "metadata": "id $name $value",
    "summaries": "id session first_turn last_turn $project at $hash $text",
    "changes": "seq $id at $actor $cause",
    "texts": "id $hash $body",
    "ops": "id seq version $kind lineage block fact target text said $data",
    "evidence": "op turn start stop",
    "erased": "$hash at",
    "synced": "$uid $kind id stamp $doc head received edits altered file $extra",
    "runs": "id $status $proposer started finished archived $error",
    "batches": "run id $outcome $turns seq input_tokens output_tokens $error $reply",
    "verdicts": "run batch id $outcome $reason $message fact $text",
    "model_usage": "$day $source $model calls input_tokens output_tokens nanodollars "
    "unpriced_calls",
}
TABLES = {
    table: {name.lstrip("$"): str if name[0] == "$" else int for name in columns.split()}
    for table, columns in _COLUMNS.items()
}
# A backup of version 1 lacks these columns, which then take their defaults.
_SINCE_VERSION_2 = {"turns": {"scripted", "metadata"}}

_LONGEST_LINE = 64 * 1024 * 1024
_LARGEST_UPLOAD = 200 * 1024 * 1024
_ANOTHER = "Nothing was restored. Use another copy of the backup."


def lines(header: Record, records: Iterable[Record]) -> Iterator[bytes]:
    checksum = hashlib.sha256()
    for part in ([{"format": NAME, "version": VERSION, **header}], records):
        for record in part:
            line = json.dumps(record, ensure_ascii=False).encode()
            checksum.update(line)
            yield line + b"\n"
    yield json.dumps({"sha256": checksum.hexdigest()}).encode() + b"\n"


def read(path: Path, content: bytes | None = None) -> Iterator[Record]:
    """The header, then each row. It ends without raising only if the file is whole.

    With `content`, the path only names it in messages.
    """
    checksum, started = hashlib.sha256(), False
    for number, line in _numbered_lines(path, content):
        record = _parsed(line)
        if not started:
            _check_header(path, record)
            started = True
        elif "sha256" in record:
            if record["sha256"] != checksum.hexdigest():
                raise InputError(f"{path} does not match its checksum. {_ANOTHER}")
            return
        elif not _is_row(record):
            raise InputError(f"{path}, line {number}: this is no row of a backup. {_ANOTHER}")
        checksum.update(line.encode())
        yield record
    raise InputError(f"{path} is cut short: it has no checksum at its end. {_ANOTHER}")


def _numbered_lines(path: Path, content: bytes | None) -> Iterator[tuple[int, str]]:
    try:
        with path.open("rb") if content is None else io.BufferedReader(io.BytesIO(content)) as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            encoding = detect_encoding(stream.peek(4096))
            stream.read(len(encoding.encode("")))
            text = io.TextIOWrapper(stream, encoding.name)
            for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
                if content is not None and stream.tell() > _LARGEST_UPLOAD:
                    raise LimitError(f"{path} is over 200 MB unpacked. Use `citemem restore`.")
                if line.strip():
                    yield number, line.strip()
    except FileNotFoundError:
        raise NotFoundError(f"There is no file {path}. Check the path.") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {error}. {_ANOTHER}") from None


def _parsed(line: str) -> Record:
    try:
        record = json.loads(line)
        # A lone surrogate can be spelled in JSON, but not stored.
        json.dumps(record, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _check_header(path: Path, header: Record) -> None:
    shaped = (
        isinstance(header.get("version"), int)
        and isinstance(header.get("settings", {}), dict)
        and isinstance(header.get("guidance", ""), str)
    )
    if header.get("format") != NAME or not shaped:
        raise InputError(
            f"{path} is not a backup from `citemem export`. "
            "For conversations and memory files, use `citemem import`."
        )
    if header["version"] > VERSION:
        raise InputError(
            f"{path} was written by a newer citemem (format {header['version']}; this one reads "
            f"up to {VERSION}). Upgrade citemem to restore it."
        )


def _is_row(record: Record) -> bool:
    table, row = str(record.get("table")), record.get("row")
    columns = TABLES.get(table)
    if columns is None or not isinstance(row, dict):
        return False
    if row.keys() not in (columns.keys(), columns.keys() - _SINCE_VERSION_2.get(table, ())):
        return False
    return all(value is None or _fits(value, columns[name]) for name, value in row.items())


def _fits(value: object, kind: type) -> bool:
    return type(value) is kind and (not isinstance(value, int) or abs(value) < 2**63)
