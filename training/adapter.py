"""Fitting an adapter for `citemem.models.adapter`. Needs `pip install torch onnx`.

The default embedding model is read from its quantised file and stays fixed. Only a low-rank
correction to each matrix (LoRA, Hu et al. 2021), the token types and an output layer are learned.
"""

import random
import sys
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional

from citemem.models.adapter import Row
from citemem.models.embedding import default_embedder

BASE = default_embedder() or sys.exit("Training needs the default embedding model.")
LAYERS, HEADS, WIDTH, RANK = 6, 12, 384, 8
BATCH, RATE, DROPOUT, SMOOTHING = 32, 2e-3, 0.1, 0.02
UNLABELLED = -1
_MATRICES = {
    "query": "attention/self/query",
    "key": "attention/self/key",
    "value": "attention/self/value",
    "mix": "attention/output/dense",
    "up": "intermediate/dense",
    "down": "output/dense",
}


@dataclass(frozen=True)
class Example:
    row: Row
    labels: np.ndarray
    """0, 1 or UNLABELLED for each label: one row for each token, or a single one for the whole."""


class Published:
    """The tensors in the model's file, and where they lie."""

    def __init__(self) -> None:
        self.content = BASE.files[1].read_bytes()
        graph = onnx.load_from_string(self.content).graph
        self._stored = {tensor.name: tensor for tensor in graph.initializer}
        self._inputs = {node.name: node.input for node in graph.node}

    def tensor(self, name: str) -> torch.Tensor:
        return torch.tensor(onnx.numpy_helper.to_array(self._stored[name])).float()

    def unquantised(self, name: str) -> torch.Tensor:
        steps = self.tensor(f"{name}_quantized") - self.tensor(f"{name}_zero_point")
        return steps * self.tensor(f"{name}_scale")

    def matrix_name(self, path: str) -> str:
        return self._inputs[f"/encoder/{path}/MatMul_quant"][1].removesuffix("_quantized")

    def place(self, name: str) -> tuple[int, int, int]:
        """A matrix's offset, and the range that its corrected values must keep to."""
        steps = self.tensor(f"{name}_quantized")
        offset = self.content.index(self._stored[f"{name}_quantized"].raw_data)
        return offset, int(steps.min()), int(steps.max())


class Corrected(nn.Module):
    """A fixed matrix with its learned correction."""

    def __init__(self, published: Published, path: str) -> None:
        super().__init__()
        self.name = published.matrix_name(path)
        self.weight = published.unquantised(self.name)
        self.bias = published.tensor(f"encoder.{path.replace('/', '.')}.bias")
        rows, columns = self.weight.shape
        self.left = nn.Parameter(torch.randn(rows, RANK) / rows**0.5)
        self.right = nn.Parameter(torch.zeros(RANK, columns))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        fixed = torch.addmm(self.bias, states, self.weight)
        return torch.addmm(fixed, states @ self.left, self.right)


class Encoder(nn.Module):
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.published = published = Published()
        self.words, self.places, self.types = (
            published.unquantised(f"embeddings.{name}_embeddings.weight")
            for name in ("word", "position", "token_type")
        )
        self.type_change = nn.Parameter(torch.zeros_like(self.types))
        self.layers = nn.ModuleList(
            nn.ModuleDict({k: Corrected(published, f"layer.{n}/{v}") for k, v in _MATRICES.items()})
            for n in range(LAYERS)
        )
        self.output = nn.Linear(WIDTH, labels)

    def _norm(self, states: torch.Tensor, name: str) -> torch.Tensor:
        weights = (self.published.tensor(f"{name}.LayerNorm.{p}") for p in ("weight", "bias"))
        return functional.layer_norm(states, (WIDTH,), *weights, eps=1e-12)

    def _thinned(self, states: torch.Tensor) -> torch.Tensor:
        return functional.dropout(states, DROPOUT, self.training)

    def forward(self, rows: list[Row]) -> list[torch.Tensor]:
        """Each row's log-odds, by token and label."""
        ids, types = (
            nn.utils.rnn.pad_sequence([torch.tensor(one) for one in part], batch_first=True)
            for part in zip(*rows, strict=True)
        )
        states = self.words[ids] + self.places[: ids.shape[1]]
        states = states + (self.types + self.type_change)[types]
        states = self._thinned(self._norm(states, "embeddings")).flatten(0, 1)
        for number, layer in enumerate(self.layers):
            heads = (
                layer[name](states).view(*ids.shape, HEADS, -1).transpose(1, 2)
                for name in ("query", "key", "value")
            )
            seen = functional.scaled_dot_product_attention(*heads, (ids > 0)[:, None, None])
            states = states + self._thinned(layer["mix"](seen.transpose(1, 2).reshape(-1, WIDTH)))
            states = self._norm(states, f"encoder.layer.{number}.attention.output")
            states = states + self._thinned(layer["down"](functional.gelu(layer["up"](states))))
            states = self._norm(states, f"encoder.layer.{number}.output")
        scores = self.output(states).view(*ids.shape, -1)
        return [one[: len(row.ids)] for one, row in zip(scores, rows, strict=True)]

    def save(self, path: Path) -> None:
        """Corrections are written in steps of the quantised matrices."""
        changes = [(m.name, m.left, m.right) for layer in self.layers for m in layer.values()]
        changes.append(("embeddings.token_type_embeddings.weight", torch.eye(2), self.type_change))
        arrays = {"output": self.output.weight.T, "bias": self.output.bias}
        for number, (name, left, right) in enumerate(changes):
            step = self.published.tensor(f"{name}_scale").clamp(min=1e-5)
            arrays |= {f"left{number}": left, f"right{number}": right / step}
        np.savez_compressed(
            path,
            checksum=zlib.crc32(self.published.content),
            places=[self.published.place(name) for name, _, _ in changes],
            **{name: array.detach().half().numpy() for name, array in arrays.items()},
        )


def _loss(scores: torch.Tensor, example: Example) -> torch.Tensor:
    labels = torch.tensor(example.labels).float()
    scores = scores.mean(dim=0, keepdim=True) if len(labels) == 1 else scores
    known = labels != UNLABELLED
    wanted = labels[known] * (1 - 2 * SMOOTHING) + SMOOTHING
    return functional.binary_cross_entropy_with_logits(scores[known], wanted)


def _batches(examples: list[Example], rng: random.Random) -> list[list[Example]]:
    """Rows of about one length go together, since padding costs as much as words."""
    ordered = sorted(examples, key=lambda one: len(one.row.ids) * rng.uniform(0.9, 1.1))
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return rng.sample(batches, len(batches))


def fit(epochs: list[list[Example]], path: Path) -> None:
    """Train on each list of examples in turn, from a fixed seed, and write the adapter."""
    torch.manual_seed(0)
    rng, started = random.Random(0), time.monotonic()
    encoder = Encoder(epochs[0][0].labels.shape[1])
    plan = [_batches(examples, rng) for examples in epochs]
    steps = sum(map(len, plan))
    optimiser = torch.optim.AdamW(encoder.parameters(), RATE, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.08 * steps), (1 - step / steps) / 0.92)
    )
    for number, batches in enumerate(plan, 1):
        total = 0.0
        for batch in batches:
            scores = encoder([example.row for example in batch])
            loss = sum(map(_loss, scores, batch)) / BATCH
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(encoder.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        seconds = time.monotonic() - started
        print(f"epoch {number}: loss {total / len(batches):.3f}, {seconds:.0f} s", flush=True)
    encoder.save(path)
