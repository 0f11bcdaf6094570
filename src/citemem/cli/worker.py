"""`citemem worker`."""

import signal
import threading

import click

from citemem.actions.profiles import list_profiles
from citemem.actions.worker import work_once, work_until
from citemem.cli.common import chosen_profile, profile_option
from citemem.config import check_name, find_home


@click.command()
@click.option("--once", is_flag=True, help="Do what is due now and exit, with status 1 on a fault.")
@profile_option
@click.pass_context
def worker(ctx: click.Context, once: bool) -> None:
    """Run Dream, compaction and embedding for all profiles, as they fall due.

    Start as many as you like: they share the work, and take up that of one that dies. With
    --profile, only that profile is served. The log is JSON Lines on standard error.
    """
    from citemem.web.logs import log_as_json

    home, only = find_home(), chosen_profile()
    # A wrong address is an error now, rather than a line in the log every few seconds.
    list_profiles(home)
    log_as_json()
    if only is not None:
        check_name("profile", only)
    if once:
        ctx.exit(0 if work_once(home, only) else 1)
    stop = threading.Event()

    def finish_and_stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish_and_stop)
    work_until(home, stop, only)
