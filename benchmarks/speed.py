"""citemem beside mem0: the same turns, questions and embedding model, in one run.

    python benchmarks/speed.py LOCOMO_PATH MEM0_PYTHON [--turns 10000]

MEM0_PYTHON is the interpreter of an environment with `mem0ai onnxruntime tokenizers`.
Nothing needs the network once the model is cached, so run this under `unshare -rn`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
from recall_data import Message, write_transcript
from speed_common import corpus, in_turn, report, run, seconds
from tokenizers import Padding, Tokenizer, Truncation

from citemem import Memory
from citemem.models.embedding import DEFAULT_MODEL, DEFAULT_REVISION, default_embedder
from citemem.models.model_files import model_files

FILES = model_files(DEFAULT_MODEL, DEFAULT_REVISION)
CHUNK, BATCH = 1000, 32
SEARCH_ONCE = "import sys, citemem; assert citemem.Memory(sys.argv[1]).search(sys.argv[2])"


class Mem0:
    """The worker in `speed_mem0.py`, which times its own calls."""

    def __init__(self, python: Path, folder: Path) -> None:
        self.command = [python, Path(__file__).with_name("speed_mem0.py"), folder, *FILES]
        self.process = subprocess.Popen(
            self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.process.stdout.readline()

    def ask(self, **request: object) -> float:
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())

    def add(self, messages: list[Message]) -> float:
        return self.ask(add=[{"role": "user", "content": worded(each)} for each in messages])

    def search_afresh(self, question: str) -> float:
        return seconds(partial(run, *self.command, input=json.dumps({"search": question})))


class BatchedEmbedding:
    """The model alone, on padded batches of texts sorted by length."""

    def __init__(self) -> None:
        editable = Tokenizer.from_file(FILES[0])
        editable.padding, editable.truncation = Padding(), Truncation(max_length=256)
        self.tokenizer = editable.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", "0"))
        self.session = onnxruntime.InferenceSession(FILES[1], options)

    def embed(self, messages: list[Message]) -> None:
        texts = sorted(map(worded, messages), key=len)
        for start in range(0, len(texts), BATCH):
            encoded = self.tokenizer.encode_batch(texts[start : start + BATCH])
            ids = np.array([each.ids for each in encoded])
            mask = np.array([each.attention_mask for each in encoded])
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
            (self.session.run(None, feed)[0] * mask[..., None]).sum(axis=1)


def worded(message: Message) -> str:
    return f"{message.speaker}: {message.text}"


def ingest(memory: Memory, scratch: Path, messages: list[Message]) -> float:
    """Search brings the indexes up to date, so one search ends the ingest."""
    path = write_transcript(messages, scratch / "transcript.jsonl")
    return seconds(memory.import_path, path) + seconds(memory.search, "done")


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("locomo", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--turns", type=int, default=10_000)
    options = parser.parse_args()
    messages, questions = corpus(options.locomo, options.turns)
    chunks = [messages[start : start + CHUNK] for start in range(0, len(messages), CHUNK)]
    default_embedder()
    peer, bare = Mem0(options.python, scratch / "mem0"), BatchedEmbedding()
    with Memory(scratch / "home") as memory:
        theirs, ours, alone = in_turn(
            chunks, peer.add, partial(ingest, memory, scratch), partial(seconds, bare.embed)
        )
        report(f"ingest of {len(messages):,} turns: mem0 / citemem", sum(theirs), sum(ours))
        report("ingest: citemem / batched embedding alone", sum(ours), sum(alone))
        theirs, ours = in_turn(
            [questions[start:200:10] for start in range(10)],
            lambda some: [peer.ask(search=question) for question in some],
            lambda some: [seconds(memory.search, question) for question in some],
        )
        report("warm search, median: mem0 / citemem", np.median(theirs), np.median(ours))
    peer.process.communicate()
    afresh = partial(seconds, run, sys.executable, "-c", SEARCH_ONCE, scratch / "home")
    theirs, ours = in_turn(questions[:5], peer.search_afresh, afresh)
    report("search from a new process: mem0 / citemem", median(theirs), median(ours))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
