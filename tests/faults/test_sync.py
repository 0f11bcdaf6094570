"""Any changes, syncs and kills on three computers end in one memory, with nothing lost."""

from contextlib import suppress
from itertools import count

import pytest
from faults.children import Child, Tripwire
from faults.life import word
from faults.scale import seeded, times
from sync.conftest import network  # noqa: F401

from citemem.actions import clear, editing, erasure, review, sync, undo
from citemem.errors import ConflictError, NotFoundError
from citemem.ledger.changes import list_changes
from citemem.ledger.facts import find_facts
from citemem.records import LEVELS
from citemem.sync import run, sending

pytestmark = pytest.mark.sqlite_only

COMMON = ["I drink tea.", "I live in Leeds.", "I teach maths.", "I own a bicycle."]
WEIGHTS = {
    "remember": 4,
    "repeat": 3,
    "say": 3,
    "confide": 2,
    "echo": 2,
    "correct": 5,
    "forget": 1,
    "level": 1,
    "undo": 2,
    "review": 2,
    "edit": 5,
    "erase": 1,
    "clear": 0.2,
    "sync": 6,
    "deliver": 4,
    "exchange": 7,
}


class Story:
    """People use the computers at random, while the carrier is late, repeats itself and breaks."""

    def __init__(self, computers, rng):
        self.network, self.rng, self.numbers = computers, rng, count(100)
        self.turns, self.written, self.erased, self.secrets = [], [], set(), []

    def play(self, steps):
        net, rng = self.network, self.rng
        for name, skew in (("a", 0), ("b", rng.choice([0, -400, 400]))):
            net.add(name, skew=skew)
        for begin in (self.remember, self.repeat, self.confide):
            begin(rng.choice(net.computers))
        net.settle()
        copied_at = rng.randrange(steps // 2)
        for step in range(steps):
            if step == copied_at:
                net.copy(rng.choice(net.computers), "c").skew *= -1
            (name,) = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
            computer = rng.choice(net.computers)
            print(step, computer.name, name)
            with suppress(ConflictError, NotFoundError):
                getattr(self, name)(computer)
        for computer in net.computers:
            rng.shuffle(computer.inbox)
        net.settle()

    def check(self):
        self.network.add("new")
        self.network.settle()
        for computer in self.network.computers:
            assert not self.erased or computer.holds(*self.erased) == []
            assert sorted(t for t in computer.said() if t.startswith("Note")) == self.turns
            assert set(self.written) <= set(computer.history())
            active = computer.texts()
            assert all(active.count(text) <= 1 for text in self.written)
            computer.assert_sound()

    def new_text(self):
        self.written.append(f"I counted {next(self.numbers)} sheep.")
        return self.written[-1]

    def fact(self, computer, status="active", *, secret=False):
        rows = find_facts(computer.ws.db, status=status)
        rows = [row for row in rows if ("cat" in row.text) == secret]
        if not rows:
            raise NotFoundError
        # The oldest are shared soonest, so choosing them makes for conflicts.
        return self.rng.choice(rows[:3] if self.rng.random() < 0.6 else rows)

    def remember(self, computer):
        computer.remember(self.new_text())

    def repeat(self, computer):
        computer.remember(self.rng.choice(COMMON))

    def say(self, computer):
        self.turns.append(f"Note {next(self.numbers)}.")
        turn = computer.say(self.turns[-1], session=self.rng.choice(["chat", computer.name]))
        if self.rng.random() < 0.5:
            computer.learn(turn, self.new_text())

    def confide(self, computer):
        name = f"Zyx{word(next(self.numbers))}".title()
        computer.learn(computer.say(f"My cat is called {name}.", session="pets"))

    def echo(self, computer):
        name = self.fact(computer, secret=True).text.split()[-1]
        computer.say(f"Say hello to {name}", session=f"{computer.name}-pets", role="assistant")

    def erase(self, computer):
        fact = self.fact(computer, secret=True)
        name = fact.text.split()[-1].rstrip(".")
        asked = self.rng.choice([{"fact": fact.id}, {"matching": name}])
        computer.carried(erasure.erase, **asked)
        self.erased.add(name)

    def correct(self, computer):
        fact = self.fact(computer)
        text = self.rng.choice(COMMON) if self.rng.random() < 0.2 else self.new_text()
        editing.correct(computer.ws, fact.id, text)

    def forget(self, computer):
        editing.forget(computer.ws, self.fact(computer).id)

    def level(self, computer):
        editing.set_level(computer.ws, self.fact(computer).id, self.rng.choice(LEVELS))

    def undo(self, computer):
        if changes := list_changes(computer.ws.db)[-6:]:
            self.rng.choice([undo.undo, undo.undo, undo.redo])(
                computer.ws, self.rng.choice(changes).id
            )

    def review(self, computer):
        decide = self.rng.choice([review.apply, review.discard])
        decide(computer.ws, [self.fact(computer, "pending").id])

    def clear(self, computer):
        clear.clear(computer.ws, "global")

    def edit(self, computer):
        rng = self.rng

        def change(text):
            lines = text.splitlines(keepends=True)
            items = [at for at, line in enumerate(lines) if line.startswith("- ")]
            how = rng.choice(["section", "add", "drop", "reword", "move"]) if items else "section"
            at = rng.choice(items) if items else 0
            if how == "section":
                lines += ["\n", f"## {rng.choice('ABC')}\n", "\n", f"- {self.new_text()}\n"]
            elif how == "add":
                lines.insert(at, f"- {self.new_text()}\n")
            elif how == "reword":
                lines[at] = lines[at].replace("- ", f"- {rng.choice(['Now', 'Yes', 'Still'])} ", 1)
            else:
                line = lines.pop(at)
                lines[items[0] : items[0]] = [line] if how == "move" else []
            return "".join(lines)

        computer.edit(change)

    def sync(self, computer):
        before = {row.id: row.text for row in find_facts(computer.ws.db)}
        computer.sync()
        after = {row.id for row in find_facts(computer.ws.db)}
        # A number can go only when two facts that this computer held apart turn out to be one.
        assert all(any(text in before[n] for text in COMMON) for n in before.keys() - after)

    def deliver(self, computer):
        rng, inbox = self.rng, computer.inbox
        rng.shuffle(inbox)
        for _ in range(rng.randint(0, len(inbox))):
            path, data = inbox.pop(0)
            luck = rng.random()
            is_cut = data is not None and luck < 0.2
            computer.put(path, data[: rng.randrange(len(data))] if is_cut else data)
            inbox += [(path, data)] if luck < 0.4 else []

    def exchange(self, computer):
        self.sync(computer.fetch())


@pytest.fixture(autouse=True)
def small_files(monkeypatch):
    monkeypatch.setattr(sending, "MOST_RECORDS", 6)
    monkeypatch.setattr(run, "_MOST_SMALL_FILES", 8)
    monkeypatch.setattr(run, "_SMALL_RECORDS", 2)


@pytest.mark.parametrize("number", range(times(2, 60)))
def test_any_order_ends_in_the_same_memory(network, number):  # noqa: F811
    story = Story(network, seeded("sync", number))
    story.play(times(40, 70))
    story.check()


def test_a_killed_sync_loses_nothing_and_keeps_nothing_erased(network):  # noqa: F811
    rng, steps, landed = seeded("sync kills"), None, 0
    story, computers = Story(network, rng), (network.add("a"), network.add("b"))

    def attempt(computer, wire):
        def work(tell):
            wire.arm()
            sync.sync(computer.open())
            tell(wire.disarm())

        def in_a_child(_):
            child = Child(work)
            told = child.wait()
            return None if child.killed else told[-1]

        computer.ws.close()
        taken = computer.carried(in_a_child)
        network.wait(seconds=1)
        computer.open()
        return taken

    for number in count():
        victim, other = rng.sample(computers, 2)
        story.confide(victim)
        victim.sync(), other.fetch().sync()
        for computer in computers:
            story.say(computer), story.repeat(computer), story.edit(computer)
        story.erase(other)
        kind = rng.choice(["statement", "commit", "file", "file"]) if steps else None
        taken = attempt(victim.fetch(), Tripwire(kind, kind and int(rng.random() * steps[kind])))
        steps, landed = taken or steps, landed + (taken is None)
        network.settle()
        if landed == times(2, 20):
            break
        assert number < 200, "the kills do not land"
    print(f"\nSync: {landed} kills in {number + 1} runs")
    story.check()
