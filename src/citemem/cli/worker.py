"""`citemem worker`."""

import signal
import threading

import click

from citemem.cli.common import chosen_profile, profile_option
from citemem.config import Config, check_name, find_home
from citemem.erase.resuming import finish_interrupted
from citemem.learn.worker import Worker
from citemem.store.connect import profile_names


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
    profile_names(home, Config(home))
    log_as_json()
    serving = Worker(
        home, on_open=finish_interrupted, only=None if only is None else check_name("profile", only)
    )
    if once:
        serving.run_once()
        ctx.exit(1 if serving.failures else 0)
    stop = threading.Event()

    def finish_and_stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish_and_stop)
    serving.run(stop)
