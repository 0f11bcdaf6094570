"""Fitting a `citemem.models.head.Head`. The encoder is not tuned, so each text is read once."""

import os
import pickle
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from citemem.models import multilingual

UNLABELLED = -1.0
_BATCH_ROWS = 256


class Example(NamedTuple):
    """Rows that are read together, with a row of labels for each."""

    rows: np.ndarray
    labels: np.ndarray
    weight: float = 1


class States(dict):
    """The encoder's states for the parts of a sentence, by the tuple of those parts."""

    def __missing__(self, parts: tuple[str, ...]) -> np.ndarray:
        encoder = multilingual.fetch(print) or sys.exit("Training needs the multilingual encoder.")
        self[parts] = encoder.read_parts(parts).astype(np.float16)
        return self[parts]


@contextmanager
def kept_states() -> Iterator[States]:
    """Reading takes minutes and fitting seconds, so the file that STATES names keeps the former."""
    file = Path(os.environ.get("STATES", os.devnull))
    states = States(pickle.loads(file.read_bytes()) if file.is_file() else {})
    known = len(states)
    yield states
    if len(states) > known:
        file.write_bytes(pickle.dumps(dict(states)))


class Network(nn.Module):
    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, width)
        self.mixed = nn.Linear(3 * width, width)
        self.output = nn.Linear(width, outputs)
        self.drop = nn.Dropout(0.25)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        own = self.own(rows).relu()
        nothing = torch.zeros_like(own[:, :1])
        before = torch.cat([nothing, own[:, :-1]], 1).cummax(1).values
        after = torch.cat([nothing, own.flip(1)[:, :-1]], 1).cummax(1).values.flip(1)
        mixed = self.mixed(self.drop(torch.cat([own, before, after], 2))).relu()
        return self.output(mixed)


def fit(examples: Sequence[Example], width: int, epochs: int, file: Path) -> None:
    """Inputs are standardised while fitting, which is then folded into the first layer."""
    torch.manual_seed(0)
    rng = random.Random(0)
    sample = np.concatenate([one.rows for one in rng.sample(examples, 4000)]).astype(np.float32)
    mean, spread = torch.tensor(sample.mean(0)), torch.tensor(sample.std(0) + 1e-4)
    network = Network(len(mean), width, examples[0].labels.shape[1])
    batches = [batch for _ in range(epochs) for batch in _batches(examples, rng)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, len(batches), pct_start=0.1)
    kept = torch.empty(4 * _BATCH_ROWS, len(mean)).bernoulli_(0.7) / 0.7 / spread
    for batch in batches:
        rows, labels, weights = (torch.from_numpy(np.stack(x)) for x in zip(*batch, strict=True))
        # Drawing a new dropout mask for so many inputs would take longer than the step itself.
        masks = kept[torch.randint(len(kept), rows.shape[:2])]
        scores = network((rows.float() - mean) * masks)
        losses = nn.functional.binary_cross_entropy_with_logits(scores, labels, reduction="none")
        loss = (losses * (labels >= 0) * weights[:, None, None]).sum() / _BATCH_ROWS
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    tensors = network.state_dict()
    tensors["own.weight"] = (tensors["own.weight"] / spread).half().float()
    tensors["own.bias"] -= tensors["own.weight"] @ mean
    stored = {name: (t.half() if t.ndim > 1 else t).numpy() for name, t in tensors.items()}
    np.savez_compressed(file, **stored)


def _batches(examples: Sequence[Example], rng: random.Random) -> list[list[Example]]:
    """The examples of a batch have equally many rows."""
    by_length = defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        by_length[len(example.rows)].append(example)
    batches = [
        alike[at : at + _BATCH_ROWS // length]
        for length, alike in by_length.items()
        for at in range(0, len(alike), _BATCH_ROWS // length)
    ]
    return rng.sample(batches, len(batches))
