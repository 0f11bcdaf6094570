"""A small network that was fitted on an encoder's vectors. `training/languages/` fits them."""

from functools import cache
from pathlib import Path

import numpy as np

from citemem.models.checkpoint import Floats


class Head:
    def __init__(self, file: Path) -> None:
        with np.load(file) as stored:
            self._weights = {name: one.astype(np.float32) for name, one in stored.items()}

    def scores(self, rows: Floats) -> Floats:
        """Log-odds for each row, in the light of the strongest signs in the rows around it."""
        own = np.maximum(self._layer("own", rows), 0)
        nothing = np.zeros_like(own[:1])
        before = np.maximum.accumulate(np.concatenate([nothing, own[:-1]]))
        after = np.maximum.accumulate(np.concatenate([nothing, own[:0:-1]]))[::-1]
        mixed = np.maximum(self._layer("mixed", np.hstack([own, before, after])), 0)
        return self._layer("output", mixed)

    def _layer(self, name: str, rows: Floats) -> Floats:
        weight, bias = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return np.asarray(rows @ weight.T + bias, np.float32)


head = cache(Head)
