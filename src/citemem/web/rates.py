"""Each token's requests a minute, counted in the database so that servers share the limit."""

import threading

from citemem.web.faults import RateError
from citemem.web.tokens import Token, Tokens

# A server claims a hundredth of the limit at a time, so that few requests cost a write.
_SHARES = 100


class Rates:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._minute = 0
        self._in_hand: dict[str, int] = {}
        self._turn = threading.Lock()

    def spend(self, token: Token) -> None:
        if not token.rate_limit:
            return
        minute, second = divmod(int(self._tokens.clock().timestamp()), 60)
        with self._turn:
            if minute != self._minute:
                self._minute, self._in_hand = minute, {}
            if self._in_hand.get(token.id):
                self._in_hand[token.id] -= 1
                return
        share = max(1, token.rate_limit // _SHARES)
        if not (granted := self._tokens.claim_requests(token, minute, share)):
            raise RateError(
                f"This token may make {token.rate_limit:,} requests a minute. "
                f"Try again in {60 - second} seconds.",
                60 - second,
            )
        with self._turn:
            if minute == self._minute:
                self._in_hand[token.id] = self._in_hand.get(token.id, 0) + granted - 1
