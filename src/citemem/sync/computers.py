"""The computers that share a folder. Each keeps a card there, which says how far it has come."""

import json
import os
import socket
from collections import Counter
from typing import Any

from citemem.errors import NotFoundError
from citemem.records.sync import Computer
from citemem.store.database import Database
from citemem.store.profiles import PROFILES
from citemem.store.synced import LAST_TRIED
from citemem.store.workspace import Workspace
from citemem.sync.carried import uid_of
from citemem.sync.files import Folder, Listed
from citemem.text.times import from_micros

_MARK = "sync.computers"
_HOUR = 3_600_000_000

Card = dict[str, Any]


def family_of(db: Database) -> str:
    """What a profile shares with its copies and its restored backups, and with no other."""
    return uid_of("family", PROFILES.value(db, "hash_key"), digits=8)


class Computers:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._saved = ws.db.mark(_MARK)
        saved = json.loads(self._saved or "{}")
        self._own: Card = saved.get("own", {})
        self.others: dict[str, Card] = saved.get("others", {})

    @property
    def id(self) -> str:
        return str(self._own["id"])

    def identify(self, folder: Folder, name: str | None = None) -> None:
        """Take a new id if this home is a copy of another, as each may write only its own files."""
        home = self._ws.folder
        place, own = uid_of(os.path.realpath(home), home.stat().st_ino), self._own
        # A disk's image is in the same place as the original, and is told by the other's cards.
        if own.get("place") != place or any(
            card.owner == self.id and card.order >= own["order"] and not _is(card, own["path"])
            for card in folder.of_kind("card")
        ):
            host = socket.gethostname().partition(".")[0] or "computer"
            self._own = {"id": os.urandom(6).hex(), "place": place, "name": host}
            self._own |= {"order": 0, "path": "", "card": {}}
        self._own["name"] = name or self._own["name"]
        self._save()

    def new_cards(self, folder: Folder) -> list[Listed]:
        """The latest card of each other computer, if it has not been read."""
        latest = {card.owner: card for card in folder.of_kind("card") if card.owner != self.id}
        known = {owner: card["order"] for owner, card in self.others.items()}
        return [card for owner, card in latest.items() if card.order > known.get(owner, 0)]

    def hear(self, file: Listed, card: Card) -> None:
        self.others[file.owner] = {
            "name": str(card["name"]),
            "family": str(card["family"]),
            "at": min(max(int(card["at"]), 0), self._ws.now()),
            "erasures": list(map(str, card["erasures"])),
            "damaged": list(map(str, card["damaged"])),
            "order": file.order,
        }
        self._save()

    def write_card(
        self, folder: Folder, erasures: list[str] | None, damaged: list[str], *, has_news: bool
    ) -> None:
        """With no `erasures`, it confirms the same ones as before."""
        own, now = self._own, self._ws.now()
        card = {
            "name": own["name"],
            "family": family_of(self._ws.db),
            "erasures": own["card"].get("erasures", []) if erasures is None else erasures,
            "damaged": damaged,
            "seal": folder.seal,
        }
        is_fresh = own["path"] in folder.files and abs(now - own["at"]) < _HOUR
        if has_news or card != own["card"] or not is_fresh:
            path, data = folder.pack(self.id, "card", own["order"] + 1, card | {"at": now})
            # Noted first, or after a kill this card would pass for that of a copy.
            own |= {"order": own["order"] + 1, "path": path, "card": card, "at": now}
            self._save()
            folder.put(path, data)
        for old in folder.of_kind("card"):
            if old.owner == self.id and old.path != own["path"]:
                folder.delete(old.path)

    def forget(self, name: str) -> None:
        """Stop listing a computer and waiting for it, until it is heard from again."""
        names = {shown: owner for owner, shown in self._names().items() if owner != self.id}
        if name not in names:
            raise NotFoundError(f"No other computer is called {name!r}. `citemem sync` lists them.")
        self.others[names[name]]["forgotten"] = True
        self._save()

    def listed(self, erasures: set[str]) -> tuple[Computer, ...]:
        """This one first. Each has confirmed if its card names all of these erasures."""
        tried = int(self._ws.db.mark(LAST_TRIED) or 0)
        cards = self.others | {self.id: {"at": self._own.get("at", tried), "erasures": erasures}}
        return tuple(
            Computer(
                name,
                from_micros(cards[owner]["at"]),
                owner == self.id,
                erasures <= set(cards[owner]["erasures"]),
            )
            for owner, name in self._names().items()
        )

    def _names(self) -> dict[str, str]:
        cards = {self.id: self._own} | dict(sorted(self.others.items()))
        names = {owner: card["name"] for owner, card in cards.items() if "forgotten" not in card}
        counts = Counter(names.values())
        return {
            owner: f"{name}-{owner[:4]}" if counts[name] > 1 else name
            for owner, name in names.items()
        }

    def _save(self) -> None:
        text = json.dumps({"own": self._own, "others": self.others})
        if text != self._saved:
            self._ws.db.set_mark(_MARK, text)
            self._saved = text


def _is(card: Listed, path: str) -> bool:
    """Whether it is that card, even if a carrier has doubled it under a longer name."""
    return bool(path) and card.path.startswith(path.removesuffix(".card"))
