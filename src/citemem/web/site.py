"""What all of one server's requests share."""

from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from pathlib import Path

from starlette.requests import HTTPConnection

from citemem.actions.opening import OpenProfile
from citemem.actions.profile_pool import ProfilePool, View
from citemem.actions.profiles import list_profiles
from citemem.actions.tokens import RateLimiter, open_tokens
from citemem.config import Config
from citemem.records import DreamRun
from citemem.records.tokens import EVERY_PROFILE, Token
from citemem.web.faults import ForbiddenError
from citemem.web.metrics import Metrics

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Site:
    """`hosts` are the names, besides loopback's, that the server answers to."""

    def __init__(self, home: Path, profile: str | None = None, hosts: Iterable[str] = ()) -> None:
        self.home = home
        self.config = Config(home, profile)
        self.hosts = {*LOOPBACK, *(host.lower() for host in hosts)}
        self.tokens = open_tokens(home, timeout=10.0)
        self.rates = RateLimiter(self.tokens)
        self.profiles = ProfilePool(home, self.config)
        self.metrics = Metrics()
        self.dreams: dict[str, Future[DreamRun]] = {}
        """By profile, the latest run that the dashboard started."""

    def open(
        self, token: Token, view: View, *, create: bool = False
    ) -> AbstractContextManager[OpenProfile]:
        """Lend a profile that the token covers. Others are refused whether or not they exist."""
        _require_cover(token, view.profile)
        is_named = view.profile in (*token.profiles, self.config.profile)
        return self.profiles.open(view, create=create or is_named)

    def delete(self, token: Token, profile: str) -> None:
        _require_cover(token, profile)
        self.profiles.delete(profile)

    def profile_names(self, token: Token) -> list[str]:
        covers_all = EVERY_PROFILE in token.profiles
        return list_profiles(self.home) if covers_all else sorted(token.profiles)

    def close(self) -> None:
        self.profiles.close_idle(0)
        self.tokens.close()


def _require_cover(token: Token, profile: str) -> None:
    if not token.covers(profile):
        raise ForbiddenError("This token does not cover that profile. Use one that does.")


def site_of(request: HTTPConnection) -> Site:
    site: Site = request.app.state.site
    return site


def token_of(request: HTTPConnection) -> Token:
    """Return the token that the guard accepted for this request."""
    token: Token = request.state.token
    return token
