"""Running the server, with Dream and compaction beside it."""

import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from citemem.actions.worker import work_until
from citemem.errors import InputError
from citemem.web.app import create_app
from citemem.web.site import Site

_SHUTDOWN_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    """Bind the port before the link is printed, so that the link works at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from None
        raise InputError(f"Cannot listen on {host}: {error}. Check --host and --port.") from None
    # Connections inherit this. Without it, each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def http_server(site: Site) -> uvicorn.Server:
    """Uvicorn's own access log is off, because it would hold queries and the sign-in link."""
    config = uvicorn.Config(
        create_app(site),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


@contextmanager
def background_worker(site: Site) -> Iterator[None]:
    """Run what is due, in every profile, for as long as the block lasts."""
    stop = threading.Event()
    thread = threading.Thread(target=work_until, args=(site.home, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        # A run that is cut short loses nothing: its turns go on waiting.
        thread.join(_SHUTDOWN_SECONDS)
