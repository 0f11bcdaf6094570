"""A small network that was fitted on an encoder's vectors. `training/languages/` fits them."""

from functools import cache
from pathlib import Path

import numpy as np

from citemem.models.checkpoint import Floats


class Head:
    """One network, or the mean of several, as each alone is unsteady on unfamiliar words."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as stored:
            members = zip(*(stack.astype(np.float32) for stack in stored.values()), strict=True)
            self._members = [_Network(dict(zip(stored, one, strict=True))) for one in members]

    def scores(self, rows: Floats) -> Floats:
        """Log-odds for each row."""
        return np.asarray(np.mean([one.scores(rows) for one in self._members], axis=0))


class _Network:
    """It reads its rows in both directions, and keeps the strongest signs before and after each."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self._weights = weights

    def scores(self, rows: Floats) -> Floats:
        own = np.maximum(self._layer("own", rows), 0)
        read = np.hstack([self._lstm("l0", own), self._lstm("l0_reverse", own[::-1])[::-1]])
        own = np.maximum(own + read, 0)
        nothing = np.zeros_like(own[:1])
        before = np.maximum.accumulate(np.concatenate([nothing, own[:-1]]))
        after = np.maximum.accumulate(np.concatenate([nothing, own[:0:-1]]))[::-1]
        mixed = self._layer("mixed", np.hstack([own, before, after, before * after]))
        return self._layer("output", np.maximum(mixed, 0))

    def _layer(self, name: str, rows: Floats) -> Floats:
        weight, bias = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return np.asarray(rows @ weight.T + bias, np.float32)

    def _lstm(self, direction: str, rows: Floats) -> Floats:
        """One direction of PyTorch's LSTM, whose names the weights have."""
        inward, onward, *biases = (
            self._weights[f"reader.{part}_{direction}"]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        state = cell = np.zeros(onward.shape[1], np.float32)
        states = []
        for given in rows @ inward.T + sum(biases):
            gates = (given + onward @ state).reshape(4, -1)
            take, keep, _, show = chances(gates)
            cell = keep * cell + take * np.tanh(gates[2])
            states.append(state := show * np.tanh(cell))
        return np.stack(states)


def chances(odds: Floats) -> Floats:
    """Log-odds as chances."""
    return np.asarray((1 + np.tanh(odds / 2)) / 2, np.float32)


head = cache(Head)
