"""The command line."""

import atexit
import gc
import os
import sys


def main() -> None:
    # Hooks bypass click: it is slow to import, and its exit status 2 would erase a user's prompt.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        # A hook lives for a moment, so freeing its memory is time wasted, at exit above all. This
        # exit handler runs after all later ones, and the hook has flushed its own output by then.
        gc.disable()
        atexit.register(os._exit, 0)
        from citemem.hosts.hook import main as hook

        hook(sys.argv[2:])
        return
    from citemem import system
    from citemem.cli.app import app

    system.prepare_streams()
    # On Windows, click would otherwise expand *, ~ and $NAME in the user's own words.
    app(prog_name="citemem", windows_expand_args=False)
