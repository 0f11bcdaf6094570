"""Fitting an adapter for `citemem.models.entailment_onnx`. Needs `pip install torch`.

The published weights stay fixed. Only the head and a low-rank correction to each matrix are fitted.
"""

import random
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from citemem.models.checkpoint import NORMS
from citemem.models.entailment import entailment_model
from citemem.models.entailment_onnx import (
    HEADS,
    LAYERS,
    MATRICES,
    MOST_LABELS,
    WIDTH,
    distance_buckets,
)

BASE = entailment_model() or sys.exit("Training needs the entailment model.")
RANK, BATCH_TOKENS, BATCH_ROWS, RATE = 16, 640, 32, 1e-3
FIXED_LAYERS = 4
"""The lowest layers get no correction, which saves a quarter of the time."""
UNLABELLED = -1
CONTRADICTION, ENTAILMENT, NEUTRAL = range(3)


@dataclass(frozen=True)
class Example:
    row: list[int]
    labels: np.ndarray
    """A chance or UNLABELLED for each label: one row for each token, or one for a pair."""
    weight: float = 1.0


def _published(name: str) -> torch.Tensor:
    return torch.tensor(BASE.published(name))


class Corrected(nn.Module):
    """A published matrix, and its correction."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.weight, self.bias = _published(f"{path}.weight"), _published(f"{path}.bias")
        outputs, inputs = self.weight.shape
        self.L = nn.Parameter(torch.zeros(outputs, RANK))
        self.R = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x.flatten(0, 1)
        fixed = functional.linear(x, self.weight, self.bias)
        return fixed.addmm_(x @ self.R.T, self.L.T) if self.L.requires_grad else fixed


class Layer(nn.Module):
    def __init__(self, number: int, positions: torch.Tensor) -> None:
        super().__init__()
        path = f"deberta.encoder.layer.{number}"
        self.matrices = nn.ModuleDict({k: Corrected(f"{path}.{v}") for k, v in MATRICES.items()})
        self._norms = {name: _norm(f"{path}.{norm}") for name, norm in NORMS.items()}
        self._places = [
            functional.linear(positions, one.weight, one.bias)
            for one in (self.matrices["query"], self.matrices["key"])
        ]

    def forward(self, x: torch.Tensor, padding: torch.Tensor) -> torch.Tensor:
        rows, length, _ = x.shape
        query, key, value = (
            self.matrices[name](x).view(rows, length, HEADS, -1).permute(2, 0, 1, 3)
            for name in ("query", "key", "value")
        )
        query, key, value = query.contiguous(), key.contiguous(), value.contiguous()
        buckets = torch.from_numpy(distance_buckets(length))
        from_place = _by_distance(key, self._places[0][buckets])
        to_place = _by_distance(query, self._places[1][buckets.flip(0)])
        total = query @ key.mT + to_place + from_place.mT
        attention = torch.add(padding, total, alpha=(3 * WIDTH // HEADS) ** -0.5).softmax(-1)
        mixed = (attention @ value).permute(1, 2, 0, 3).flatten(2)
        x = self._norms["mixed"](x + self.matrices["mix"](mixed).view_as(x))
        wide = functional.gelu(self.matrices["up"](x))
        return self._norms["fed"](x + self.matrices["down"](wide[None]).view_as(x))


def _by_distance(content: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """For tokens i and j, token i times the place vector number `j - i + length - 1`."""
    heads, rows, length, size = content.shape
    every = content.view(heads, -1, size) @ places.view(-1, heads, size).permute(1, 2, 0)
    # Each token's stretch begins one place before the last token's, which a reshape lines up.
    flat = every.view(heads, rows, -1)[..., length - 1 : -1]
    return flat.reshape(heads, rows, length, -1)[..., :length]


def _norm(path: str) -> Callable[[torch.Tensor], torch.Tensor]:
    gain, bias = _published(f"{path}.weight"), _published(f"{path}.bias")
    return lambda x: functional.layer_norm(x, (WIDTH,), gain, bias, 1e-7)


class Tuned(nn.Module):
    """`like` starts the first labels as the published classes: ENTAILMENT and its fellows."""

    def __init__(self, like: Sequence[int] = ()) -> None:
        super().__init__()
        torch.manual_seed(0)
        positions = torch.tensor(BASE.positions())
        self.layers = nn.ModuleList(Layer(number, positions) for number in range(LAYERS))
        for tensor in self.layers[:FIXED_LAYERS].parameters():
            tensor.requires_grad_(False).zero_()
        self.hidden, self.output = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, MOST_LABELS)
        self._norm = _norm("deberta.embeddings.LayerNorm")
        for part in ("weight", "bias") if like else ():
            getattr(self.hidden, part).data = _published(f"pooler.dense.{part}")
            classes = _published(f"classifier.{part}")
            getattr(self.output, part).data[: len(like)] = (classes - classes.mean(0))[list(like)]

    def forward(self, rows: Sequence[list[int]]) -> torch.Tensor:
        # Few different shapes keep the matrix library's caches small.
        length = -(-max(map(len, rows)) // 4) * 4
        words = torch.zeros(len(rows), length, WIDTH)
        padding = torch.zeros(len(rows), 1, length)
        for number, row in enumerate(rows):
            words[number, : len(row)] = torch.from_numpy(BASE.word_vectors(row))
            padding[number, :, len(row) :] = -1e4
        x = functional.dropout(self._norm(words), 0.1, self.training)
        for layer in self.layers:
            x = layer(x, padding)
        return self.output(functional.gelu(self.hidden(functional.dropout(x, 0.1, self.training))))

    def _by_stored_name(self) -> dict[str, torch.Tensor]:
        return {
            name.removeprefix("layers.").replace("matrices.", ""): tensor.data
            for name, tensor in self.named_parameters()
        }

    def save(self, path: Path) -> None:
        tensors = self._by_stored_name()
        np.savez_compressed(path, **{name: one.half().numpy() for name, one in tensors.items()})

    def load(self, path: Path) -> None:
        with np.load(path) as stored:
            for name, tensor in self._by_stored_name().items():
                tensor.copy_(torch.from_numpy(stored[name]))


def fit(
    model: Tuned,
    epochs: Sequence[Sequence[Example]],
    label_weights: Sequence[float] | None = None,
    rate: float = RATE,
) -> None:
    """Pass once over each list of examples."""
    order = random.Random(0)
    batches = [batch for examples in epochs for batch in _batches(examples, order)]
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.05 * len(batches)), 1 - step / len(batches))
    )
    model.train()
    began, losses = time.monotonic(), []
    for step, batch in enumerate(batches, 1):
        loss = _loss(model, batch, label_weights)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0:
            spent = time.monotonic() - began
            print(
                f"{step}/{len(batches)} loss {np.mean(losses[-50:]):.4f} {spent:.0f} s", flush=True
            )
    model.eval()


def _loss(
    model: Tuned, batch: list[Example], label_weights: Sequence[float] | None
) -> torch.Tensor:
    scores = model([one.row for one in batch])[..., : batch[0].labels.shape[1]]
    labels = torch.full_like(scores, UNLABELLED)
    for number, one in enumerate(batch):
        labels[number, : len(one.labels)] = torch.from_numpy(one.labels)
    weights = (labels != UNLABELLED) * torch.tensor([one.weight for one in batch])[:, None, None]
    weights = weights * torch.tensor(label_weights or 1.0)
    total = functional.binary_cross_entropy_with_logits(
        scores, labels.clamp(min=0), weights, reduction="sum"
    )
    return total / sum(len(one.labels) for one in batch)


def _batches(examples: Sequence[Example], order: random.Random) -> list[list[Example]]:
    """Rows of about one length go together, so that little is spent on padding."""
    batches: list[list[Example]] = [[]]
    for one in sorted(examples, key=lambda one: len(one.row) * order.uniform(0.93, 1.07)):
        if len(batches[-1]) >= min(BATCH_ROWS, BATCH_TOKENS // len(one.row)):
            batches.append([])
        batches[-1].append(one)
    order.shuffle(batches)
    return batches
