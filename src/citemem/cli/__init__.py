"""The command line."""

import atexit
import gc
import os
import sys
from types import ModuleType


def main() -> None:
    # Hooks bypass click: it is slow to import, and its exit status 2 would erase a user's prompt.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        # A hook lives for a moment, so freeing its memory is time wasted, at exit above all. This
        # exit handler runs after all later ones, and the hook has flushed its own output by then.
        gc.disable()
        atexit.register(os._exit, 0)
        if sys.version_info < (3, 13) and "urllib.parse" not in sys.modules:
            _import_pathlib_without_urllib()
        from citemem.hosts.hook import main as hook

        hook(sys.argv[2:])
        return
    from citemem import system
    from citemem.cli.app import app

    system.prepare_streams()
    # On Windows, click would otherwise expand *, ~ and $NAME in the user's own words.
    app(prog_name="citemem", windows_expand_args=False)


def _import_pathlib_without_urllib() -> None:
    """Put off loading `urllib` until `Path.as_uri` needs it, as Python 3.13 does by itself.

    That would take a twentieth of a hook's time, and no hook makes a URI.
    """

    def quote_from_bytes(path: bytes) -> str:
        from urllib import parse

        return parse.quote_from_bytes(path)

    stand_in = sys.modules["urllib.parse"] = ModuleType("urllib.parse")
    vars(stand_in).update(quote_from_bytes=quote_from_bytes)
    try:
        import pathlib  # noqa: F401
    finally:
        del sys.modules["urllib.parse"]
