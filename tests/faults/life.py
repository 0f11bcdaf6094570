"""Things to say and do to a profile, and what must hold of it afterwards."""

import json
import os
from collections import Counter

from citemem.actions.verify import verify


def word(number):
    """A made-up name, unlike any other number's."""
    syllables = ("ba", "do", "fi", "gu", "ke", "lo", "mi", "nu", "po", "ra", "su", "ti", "vo")
    digits = (number * 7919 // 13**place % 13 for place in range(5))
    return "".join(syllables[digit] for digit in digits).title()


def saying(number):
    """A sentence that Dream learns, and that replaces no other."""
    return f"I am allergic to {word(number)}."


def transcript(file, turns):
    lines = (json.dumps({"session": s, "role": "user", "text": text}) for s, text in turns)
    file.write_text("\n".join(lines))
    return file


def add_line(file, text):
    """As `echo >>` does. A write to a file that has been replaced meanwhile is no save."""
    while True:
        with file.open("ab", buffering=0) as stream:
            stream.write(f"- {text}\n".encode())
            if os.path.samestat(os.fstat(stream.fileno()), file.stat()):
                return


def drop_line(file, text):
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(line for line in lines if text not in line))


def fill(memory, folder):
    """A little of everything, which is also what warms a process up."""
    for number in range(3):
        memory.record("chat", "user", saying(number))
        memory.record("chat", "assistant", "Noted.")
    memory.import_path(transcript(folder / "old.jsonl", [("old", saying(3))]))
    memory.dream()
    memory.compact("chat")
    memory.remember("I drink oolong every morning.")
    add_line(memory.path("MEMORY.md"), "Releases go out on Tuesdays.")
    assert memory.search("oolong")


def texts(memory, status="active"):
    return sorted(fact.text for fact in memory.facts(status))


def hand_edits(memory):
    return sum(change.actor == "file" for change in memory.log())


def assert_sound(memory, repaired=()):
    """`doctor verify` finds nothing, not even something that it can mend."""
    for check in verify(memory._ws).checks:
        allowed = ("ok", "repaired") if check.name in repaired else ("ok",)
        assert check.outcome in allowed, check


def assert_learned_once(memory, said):
    batches = memory._ws.db.column("SELECT turns FROM batches WHERE profile = :p")
    read = Counter(turn for batch in batches for turn in json.loads(batch))
    assert set(read.values()) == {1}
    assert {turn.id for turn in memory.turns() if turn.text in said} <= set(read)
    asserted = memory._ws.db.column(
        "SELECT t.body FROM ops o JOIN texts t ON t.profile = :p AND t.id = o.text "
        "WHERE o.profile = :p AND o.kind = 'assert'"
    )
    assert sorted(text for text in asserted if text in said) == sorted(said)
