"""The tokens of the HTTP API: creating, listing and revoking them, and limiting their rates."""

import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from citemem.config import Config, check_name
from citemem.records.tokens import EVERY_PROFILE, Token
from citemem.store.connect import connect_shared
from citemem.store.tokens import Tokens, id_of

# A server claims a hundredth of the limit at a time, so that few requests cost a write.
_SHARES = 100


def open_tokens(home: Path, timeout: float = 60.0) -> Tokens:
    """Open the home's tokens, for a server that checks one at each request."""
    return Tokens(connect_shared(home, Config(home), timeout))


def create_token(
    home: Path, kind: str, profiles: Sequence[str] | None, *, name: str, rate_limit: int
) -> tuple[str, str]:
    """Return a new token's id and its secret. With None for `profiles`, it covers them all."""
    covered = [check_name("profile", each) for each in dict.fromkeys(profiles or ())]
    with closing(open_tokens(home)) as tokens:
        secret = tokens.create(
            kind, [EVERY_PROFILE] if profiles is None else covered, name=name, rate_limit=rate_limit
        )
    return id_of(secret), secret


def list_tokens(home: Path, profile: str | None = None) -> list[Token]:
    """Return the API's tokens, or only those that cover a profile."""
    with closing(open_tokens(home)) as tokens:
        return [token for token in tokens.for_the_api() if not profile or token.covers(profile)]


def revoke_token(home: Path, id_or_secret: str) -> None:
    with closing(open_tokens(home)) as tokens:
        tokens.revoke(id_or_secret)


def sign_out_browsers(home: Path) -> int:
    """End every session of the dashboard, and return how many there were."""
    with closing(open_tokens(home)) as tokens:
        return tokens.sign_out_browsers()


class RateLimiter:
    """Counts each token's requests in the database, so that all servers share its limit."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._minute = 0
        self._claimed: dict[str, int] = {}
        self._lock = threading.Lock()

    def spend(self, token: Token) -> int:
        """Count a request. Return 0, or the seconds to wait if the token has none left."""
        if not token.rate_limit:
            return 0
        minute, second = divmod(int(self._tokens.clock().timestamp()), 60)
        with self._lock:
            if minute != self._minute:
                self._minute, self._claimed = minute, {}
            if self._claimed.get(token.id):
                self._claimed[token.id] -= 1
                return 0
        share = max(1, token.rate_limit // _SHARES)
        if not (granted := self._tokens.claim_requests(token, minute, share)):
            return 60 - second
        with self._lock:
            if minute == self._minute:
                self._claimed[token.id] = self._claimed.get(token.id, 0) + granted - 1
        return 0
