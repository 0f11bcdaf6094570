"""What all of one server's requests share."""

from collections.abc import Iterable
from pathlib import Path

from starlette.requests import HTTPConnection

from citemem.config import Config
from citemem.store.connect import connect_shared
from citemem.web.metrics import Metrics
from citemem.web.rates import Rates
from citemem.web.tokens import Token, Tokens
from citemem.web.workspaces import Workspaces

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Site:
    """`hosts` are the names, besides loopback's, that the server answers to."""

    def __init__(self, home: Path, profile: str | None = None, hosts: Iterable[str] = ()) -> None:
        self.home = home
        self.config = Config(home, profile)
        self.hosts = {*LOOPBACK, *(host.lower() for host in hosts)}
        self.tokens = Tokens(connect_shared(home, self.config, 10.0))
        self.rates = Rates(self.tokens)
        self.workspaces = Workspaces(home, self.config)
        self.metrics = Metrics()

    def close(self) -> None:
        self.workspaces.close_idle(0)
        self.tokens.db.close()


def site_of(request: HTTPConnection) -> Site:
    site: Site = request.app.state.site
    return site


def token_of(request: HTTPConnection) -> Token:
    """The guard lets no request without one reach a route that asks."""
    token: Token = request.state.token
    return token
