"""Count the secrets and off-the-record requests that are missed, and the ordinary texts changed.

    python benchmarks/redaction.py [REAL_TURNS_JSONL]

Each secret is filled in ten times. Real turns, one {"text": ...} to a line, are only counted.
"""

import argparse
import json
import random
import re
import string
import tomllib
import uuid
from collections import Counter
from pathlib import Path

from citemem.text.private import is_off_the_record, without_private
from citemem.text.secrets import redact

CASES = Path(__file__).parent / "cases" / "redaction.toml"
REQUESTS = CASES.with_name("off-record.toml")
FILLINGS = 10
MARK = re.compile(r"«([a-z]+)(\d*)»")
WORDS = ("maple", "tiger", "harbour", "winter", "pickle", "rocket", "violet", "banjo")
ALPHABETS = {
    "mixed": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "digits": string.digits,
}


def made_up(kind: str, length: str, chance: random.Random) -> str:
    if kind == "uuid":
        return str(uuid.UUID(int=chance.getrandbits(128)))
    if kind == "word":
        return "".join(chance.sample(WORDS, 2))
    if kind == "chosen":
        word = chance.choice((str.title, str.lower))(chance.choice(WORDS))
        return f"{word}{chance.randrange(10, 2030)}{chance.choice(('', '!', '#x'))}"
    if kind == "base" and length == "32":
        return "".join(chance.choices(string.ascii_uppercase + "234567", k=32))
    if kind == "base":
        return "".join(chance.choices(ALPHABETS["mixed"] + "+/", k=43)) + "="
    return "".join(chance.choices(ALPHABETS[kind], k=int(length)))


def filled(case: str, chance: random.Random) -> tuple[str, str]:
    """The text, and the value that was put in it."""
    mark = MARK.search(case)
    value = made_up(mark[1], mark[2], chance) if mark else ""
    return case.replace(mark[0], value) if mark else case, value


def is_private(text: str) -> bool:
    return is_off_the_record(text) or without_private(text) != text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, nargs="?")
    real = parser.parse_args().real
    chance = random.Random(1)
    for name, cases in tomllib.loads(CASES.read_text("utf-8")).items():
        wrong: Counter[str] = Counter()
        for case in cases * FILLINGS:
            text, value = filled(case, chance)
            if value in redact(text) if "secrets" in name else redact(text) != text:
                wrong[case] += 1
        print(f"{name}: {wrong.total()} of {len(cases) * FILLINGS} wrong")
        for case, count in wrong.items():
            print(f"  {count:2} {case!r}")
    for name, cases in tomllib.loads(REQUESTS.read_text("utf-8")).items():
        mistaken = [case for case in cases if is_private(case) != ("requests" in name)]
        print(f"off the record, {name}: {len(mistaken)} of {len(cases)} wrong")
        for case in mistaken:
            print(f"     {case!r}")
    if real:
        texts = [json.loads(line)["text"] for line in real.read_bytes().splitlines()]
        changed = sum(redact(text) != text for text in texts)
        private = sum(map(is_private, texts))
        print(f"real turns: of {len(texts)}, {changed} redacted and {private} off the record")


if __name__ == "__main__":
    main()
