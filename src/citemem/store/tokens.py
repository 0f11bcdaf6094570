"""Tokens, sign-in links and browsers' sessions: hashed rows that every server shares."""

import hashlib
import json
import secrets
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from citemem.errors import NotFoundError
from citemem.records.tokens import API_KINDS, BROWSER_LIFE, EVERY_PROFILE, Token
from citemem.store.database import Database, Row
from citemem.store.table import Table
from citemem.text.times import from_micros, to_micros, utc_now
from citemem.text.words import storable

TOKENS = Table(
    "tokens", names={"name": "a token's name"}, codes=["id", "hash", "kind", "profiles", "parent"]
)


_LINK_LIFE = timedelta(hours=12)
# A link stays in the terminal and may stay in a browser's history, so once used it soon dies.
_USED_LINK_LIFE = timedelta(minutes=10)


class Tokens:
    def __init__(self, db: Database, clock: Callable[[], datetime] = utc_now) -> None:
        self.db = db
        self.clock = clock

    def check_connection(self) -> None:
        """Raise StoreError if the database cannot be reached."""
        self.db.mark("health")

    def close(self) -> None:
        self.db.close()

    def create(
        self,
        kind: str,
        profiles: Sequence[str],
        *,
        name: str = "",
        rate_limit: int = 0,
        life: timedelta | None = None,
        parent: str | None = None,
    ) -> str:
        """Make a token and return its secret, of which only a hash is stored."""
        token_id, now = secrets.token_hex(4), self.clock()
        secret = f"citemem_{token_id}_{secrets.token_hex(24)}"
        row = {
            "id": token_id,
            "hash": _hash(secret),
            "kind": kind,
            "name": storable(name),
            "profiles": json.dumps(list(profiles)),
            "parent": parent,
            "created": to_micros(now),
            "expires": to_micros(now + life) if life else None,
            "rate_limit": rate_limit,
        }
        self.db.run("DELETE FROM tokens WHERE profile = :p AND expires < :now", now=row["created"])
        self.db.insert("tokens", row)
        return secret

    def find(self, secret: str, kinds: Sequence[str]) -> Token | None:
        row = self.db.one(
            "SELECT * FROM tokens WHERE profile = :p AND hash = :hash "
            "AND (expires IS NULL OR expires > :now)",
            hash=_hash(secret),
            now=to_micros(self.clock()),
        )
        return _token_from(row) if row and row["kind"] in kinds else None

    def for_the_api(self) -> list[Token]:
        rows = self.db.all(
            "SELECT * FROM tokens WHERE profile = :p AND kind IN (:kinds) ORDER BY created, id",
            kinds=list(API_KINDS),
        )
        return [_token_from(row) for row in rows]

    def revoke(self, id_or_secret: str) -> None:
        """End a token at once, on every server, with the browsers that signed in by it."""
        ask = "DELETE FROM tokens WHERE profile = :p AND (id = :id OR parent = :id)"
        if not self.db.run(ask, id=id_of(id_or_secret)):
            raise NotFoundError("There is no such token. `citemem token list` shows their ids.")

    def withdraw(self, profile: str) -> None:
        """Take a deleted profile off every token, and end those that are left with none."""
        with self.db.transaction():
            for token in map(_token_from, self.db.all("SELECT * FROM tokens WHERE profile = :p")):
                rest = [name for name in token.profiles if name != profile]
                if not rest:
                    TOKENS.delete(self.db, id=token.id)
                elif profile in token.profiles:
                    TOKENS.update(self.db, {"profiles": json.dumps(rest)}, id=token.id)

    def claim_requests(self, token: Token, minute: int, share: int) -> int:
        """Take up to `share` of the requests that a token may make in a minute. Gives how many."""
        # A server whose clock is behind counts towards the later minute, and resets nothing.
        claimed = self.db.value(
            "UPDATE tokens SET claimed = :share + CASE WHEN minute < :now THEN 0 ELSE claimed END, "
            "minute = CASE WHEN minute < :now THEN :now ELSE minute END "
            "WHERE profile = :p AND id = :id AND (minute < :now OR claimed < rate_limit) "
            "RETURNING claimed",
            share=share,
            now=minute,
            id=token.id,
        )
        return 0 if claimed is None else min(share, token.rate_limit - int(claimed) + share)

    def sign_out_browsers(self) -> int:
        TOKENS.delete(self.db, kind="link")
        return TOKENS.delete(self.db, kind="browser")

    def new_link(self) -> str:
        return self.create("link", [EVERY_PROFILE], life=_LINK_LIFE)

    def sign_in(self, token: Token) -> str:
        """Return a new secret for a browser, for the profiles of the link or token it showed."""
        if token.kind == "link":
            self.db.run(
                "UPDATE tokens SET expires = :soon WHERE profile = :p AND id = :id "
                "AND expires > :soon",
                id=token.id,
                soon=to_micros(self.clock() + _USED_LINK_LIFE),
            )
        return self.create(
            "browser",
            token.profiles,
            rate_limit=token.rate_limit,
            life=BROWSER_LIFE,
            parent=token.id,
        )


def id_of(id_or_secret: str) -> str:
    return storable(id_or_secret.strip()).removeprefix("citemem_").partition("_")[0].lower()


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.strip().encode("utf-8", "replace")).hexdigest()


def _token_from(row: Row) -> Token:
    profiles, created = tuple(json.loads(row["profiles"])), from_micros(row["created"])
    return Token(row["id"], row["kind"], row["name"], profiles, row["rate_limit"], created)
