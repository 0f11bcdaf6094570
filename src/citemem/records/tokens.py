"""A credential of the HTTP API or the dashboard."""

from dataclasses import dataclass
from datetime import datetime, timedelta

EVERY_PROFILE = "*"
API_KINDS = ("person", "agent")
BROWSER_LIFE = timedelta(days=30)


@dataclass(frozen=True)
class Token:
    """`kind` is `person` or `agent`; or `link` or `browser`, which open only the dashboard."""

    id: str
    kind: str
    name: str
    profiles: tuple[str, ...]
    rate_limit: int
    created: datetime

    @property
    def is_agent(self) -> bool:
        return self.kind == "agent"

    def covers(self, profile: str) -> bool:
        return EVERY_PROFILE in self.profiles or profile in self.profiles

    def first_profile(self, usual: str) -> str:
        """Return the profile that is meant when a request names none."""
        return usual if self.covers(usual) else self.profiles[0]
