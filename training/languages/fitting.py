"""Fitting a `citemem.models.head.Head`. The encoder is not tuned, so each text is read once."""

import os
import pickle
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import nn

from citemem.models import multilingual

UNLABELLED = -1.0
ENCODER = multilingual.fetch(print) or sys.exit("Training needs the multilingual encoder.")
_BATCH_ROWS = 768

Ids = tuple[int, ...]
Item = TypeVar("Item")


class Example(NamedTuple):
    """Rows that are read together, with a row of labels for each."""

    rows: np.ndarray
    labels: np.ndarray
    weight: float = 1


def read_all(sentences: Iterable[Ids]) -> dict[Ids, np.ndarray]:
    """The encoder's states for each sentence.

    Reading takes longer than fitting, so the file that STATES names keeps them for the next time.
    """
    file = Path(os.environ.get("STATES", os.devnull))
    states = pickle.loads(file.read_bytes()) if file.is_file() else {}
    unread = set(sentences) - states.keys()
    print(f"reading {sum(map(len, unread))} tokens", flush=True)
    for batch in _batches(sorted(unread), len):
        states.update(zip(batch, ENCODER.read(batch).astype(np.float16), strict=True))
    if unread:
        with file.open("wb") as opened:
            pickle.dump(states, opened)
    return states


class Network(nn.Module):
    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, width)
        self.reader = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.mixed = nn.Linear(4 * width, width)
        self.output = nn.Linear(width, outputs)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        own = self.own(rows).relu()
        own = (own + self.reader(own)[0]).relu()
        own = own * own.new_empty(len(own), 1, own.shape[2]).bernoulli_(0.85) / 0.85
        nothing = torch.zeros_like(own[:, :1])
        before = torch.cat([nothing, own[:, :-1]], 1).cummax(1).values
        after = torch.cat([nothing, own.flip(1)[:, :-1]], 1).cummax(1).values.flip(1)
        return self.output(self.mixed(torch.cat([own, before, after, before * after], 2)).relu())


def fit(examples: Sequence[Example], width: int, epochs: int, file: Path, members: int = 1) -> None:
    """Each member is fitted from a seed of its own, and their weights are stacked."""
    fitted = [_fit_one(examples, width, epochs, seed) for seed in range(members)]
    np.savez_compressed(file, **{name: [one[name] for one in fitted] for name in fitted[0]})


def _fit_one(examples: Sequence[Example], width: int, epochs: int, seed: int) -> dict:
    """Inputs are standardised while fitting, which is then folded into the first layer."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    sample = np.concatenate([one.rows for one in rng.sample(examples, 1000)]).astype(np.float32)
    mean, spread = torch.tensor(sample.mean(0)), torch.tensor(sample.std(0) + 1e-4)
    network = Network(len(mean), width, examples[0].labels.shape[1])
    batches = []
    for _ in range(epochs):
        own = _batches(rng.sample(examples, len(examples)), lambda one: len(one.rows))
        batches += rng.sample(own, len(own))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, len(batches), pct_start=0.1)
    kept = torch.empty(_BATCH_ROWS, len(mean)).bernoulli_(0.7) / 0.7 / spread
    for batch in batches:
        rows, labels, weights = (torch.from_numpy(np.stack(x)) for x in zip(*batch, strict=True))
        # Drawing a new dropout mask for so many inputs would take longer than the step itself.
        masks = kept[torch.randint(len(kept), (len(rows), 1))]
        scores = network(rows.float().sub_(mean).mul_(masks))
        losses = nn.functional.binary_cross_entropy_with_logits(scores, labels, reduction="none")
        loss = (losses * (labels >= 0) * weights[:, None, None]).sum() / _BATCH_ROWS
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
    tensors = network.state_dict()
    tensors["own.weight"] = (tensors["own.weight"] / spread).half().float()
    tensors["own.bias"] -= tensors["own.weight"] @ mean
    return {name: (t.half() if t.ndim > 1 else t).numpy() for name, t in tensors.items()}


def _batches(items: Iterable[Item], length: Callable[[Item], int]) -> list[list[Item]]:
    """The items of a batch are equally long."""
    by_length = defaultdict(list)
    for item in items:
        by_length[length(item)].append(item)
    return [
        alike[at : at + size]
        for rows, alike in by_length.items()
        for size in [max(1, _BATCH_ROWS // rows)]
        for at in range(0, len(alike), size)
    ]
