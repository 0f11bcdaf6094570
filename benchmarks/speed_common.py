"""What the speed benchmarks share: a corpus of any size, and fair ways to time things."""

import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from itertools import count, islice
from pathlib import Path

from recall_data import Message, locomo


def corpus(path: Path, turns: int | None = None) -> tuple[list[Message], list[str]]:
    """LoCoMo's turns as one person's memory, repeated in new sessions if more are wanted."""
    conversations = list(locomo(path))
    once = [
        replace(message, session=f"{number}-{message.session}")
        for number, (messages, _) in enumerate(conversations)
        for message in messages
    ]
    endless = (
        replace(message, session=f"{lap}-{message.session}", at=message.at - timedelta(30 * lap))
        for lap in count()
        for message in once
    )
    questions = [question.text for _, own in conversations for question in own]
    return list(islice(endless, turns or len(once))), questions


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def run(*command: object, **options: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


def in_turn(inputs: Iterable[object], *timers: Callable[[object], float]) -> list[list[float]]:
    """Each timer's seconds for each input. They take turns, so other load falls on all alike."""
    rows = [[timer(each) for timer in timers] for each in inputs]
    return [list(column) for column in zip(*rows, strict=True)]


def report(what: str, first: float, second: float) -> None:
    print(
        f"{what:62}{first * 1000:11.1f} ms{second * 1000:11.1f} ms{first / second:7.2f}x",
        flush=True,
    )
