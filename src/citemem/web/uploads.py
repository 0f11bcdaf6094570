"""Importing content that was sent to the server. A request never names a path of the server's."""

import io
import re
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from citemem.errors import InputError, LimitError
from citemem.importers.report import ImportReport
from citemem.importers.run import import_path
from citemem.store.workspace import Workspace

_MAX_UNPACKED_BYTES = 200 * 1024 * 1024


def import_upload(ws: Workspace, name: str, content: bytes) -> ImportReport:
    if not re.fullmatch(r"\w[\w .()@+-]{0,59}", name):
        raise InputError(
            "`name` is not a plain file name. Give one such as chats.jsonl or USER.md."
        )
    _refuse_if_vast(content)
    with tempfile.TemporaryDirectory(prefix="citemem-upload-") as folder:
        # Importers take hints from folders' names, so the file's own folder has a steady one.
        file = Path(folder, "upload", name)
        file.parent.mkdir()
        file.write_bytes(content)
        try:
            report = import_path(ws, file)
        except InputError as error:
            raise type(error)(str(error).replace(str(file), name)) from None
    report.path = name
    for problems in (report.problems, report.refused, report.skipped):
        problems[:] = [replace(each, file=each.file.replace(str(file), name)) for each in problems]
    return report


def _refuse_if_vast(content: bytes) -> None:
    # What is no sound zip is the importer's to read, or to explain.
    with (
        suppress(zipfile.BadZipFile, ValueError, NotImplementedError, OSError),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
    ):
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise LimitError("The zip is over 200 MB unpacked. Use `citemem import` for it.")
