"""The command line."""

import gc
import sys


def main() -> None:
    # Hooks bypass click: it is slow to import, and its exit status 2 would erase a user's prompt.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        # A hook lives for a moment, so collecting garbage, at exit above all, is time wasted.
        gc.disable()
        from citemem.hosts.hook import main as hook

        hook(sys.argv[2:])
        gc.freeze()
        return
    from citemem.cli.app import app

    app(prog_name="citemem")
