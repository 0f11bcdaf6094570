"""Projects' names as a person reads them, without the hash that keeps them apart."""

import re
from collections import Counter
from functools import cached_property

from citemem.actions.opening import OpenProfile
from citemem.actions.projects import project_names

_HASHED = re.compile(r"([a-z0-9][a-z0-9-]*)-([0-9a-f]{8})\b")


class ProjectLabels:
    def __init__(self, ws: OpenProfile) -> None:
        self._ws = ws

    def shorten(self, text: str) -> str:
        """Replace each project's name in a text. Two that would look alike keep their hashes."""
        return _HASHED.sub(lambda name: self._labels.get(name[0], name[0]), text)

    @cached_property
    def _labels(self) -> dict[str, str]:
        short = {name: _HASHED.sub(r"\1", name) for name in project_names(self._ws)}
        uses = Counter(short.values())
        return {name: label for name, label in short.items() if uses[label] == 1}
