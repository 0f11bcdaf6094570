"""Writing a profile's database afresh under another key, or under none."""

import os
from contextlib import closing
from pathlib import Path

from citemem import system
from citemem.errors import BusyError, StoreError
from citemem.store import keys
from citemem.store.sqlite import key_literal


def rewrite(path: Path, old: bytes | None, new: bytes | None) -> None:
    """Write the database under a new key, while no one has it open.

    A kill leaves the old file or the new.
    """
    driver = keys.require("sqlcipher3")
    draft = path.with_name(f"{path.name}.draft")
    try:
        _remove_draft(draft)
        os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
        with closing(driver.connect(path, isolation_level=None)) as connection:
            if old:
                connection.execute(f"PRAGMA key = {key_literal(old)}")
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.execute("PRAGMA fullfsync = ON")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            connection.execute(f"ATTACH ? AS draft KEY {key_literal(new)}", [str(draft)])
            connection.execute("PRAGMA draft.synchronous = FULL")
            connection.execute("SELECT sqlcipher_export('draft')")
            connection.execute(f"PRAGMA draft.user_version = {version}")
            connection.execute("PRAGMA draft.journal_mode = WAL").fetchall()
            if connection.execute("PRAGMA draft.quick_check").fetchall() != [("ok",)]:
                raise driver.DatabaseError("the copy does not pass its check")
        # The last connection to close removes the log. One that stays would be read into the copy.
        if path.with_name(f"{path.name}-wal").exists():
            raise BusyError(f"Another program has {path} open. Close it and try again.")
        system.patiently(os.replace, draft, path)
    except (driver.Error, OSError) as error:
        raise StoreError(
            f"Cannot convert {path}: {error}. It was left as it was. Check that the disk has room "
            "for a second copy, and run `citemem doctor verify`."
        ) from None
    finally:
        _remove_draft(draft)
    system.flush_folder(path.parent)


def _remove_draft(draft: Path) -> None:
    for file in draft.parent.glob(f"{draft.name}*"):
        file.unlink(missing_ok=True)
