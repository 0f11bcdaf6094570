"""The operations that get killed. Each is prepared, cut short, then checked and finished.

One object lives through many kills, so each starts from whatever the earlier ones left.
"""

from itertools import count

from faults import life
from faults.life import saying, word
from residue import holders

from citemem import Memory
from citemem.erase.run import unfinished
from citemem.store import schema


class Operation:
    def __init__(self, home, profile, rng):
        self.home, self.profile, self.rng = home, profile, rng
        self.folder = home / "profiles" / profile
        self.numbers = count(100)
        self.turns, self.facts, self.edits = [], set(), 0

    def open(self):
        return Memory(self.home, profile=self.profile)

    def prepare(self):
        with self.open() as memory:
            self.remember(memory)
            self.record(memory, f"What is {word(next(self.numbers))}?")
            self.set_up(memory)

    def remember(self, memory, target="user"):
        fact = memory.remember(saying(next(self.numbers)), target=target)
        self.facts.add(fact.text)
        return fact

    def record(self, memory, text, role="user"):
        self.turns.append(memory.record("chat", role, text).text)

    def type_line(self, name):
        text = saying(next(self.numbers))
        life.add_line(self.folder / name, text)
        self.facts.add(text)
        self.edits += 1

    def check(self, told):
        # Half of the time, a person gets to the files before citemem does.
        if self.rng.random() < 0.5 and (self.folder / "SOUL.md").exists():
            self.type_line("SOUL.md")
        with self.open() as memory:
            self.on_opening(memory)
            life.assert_sound(memory)
            self.finish(memory, told)
            assert life.texts(memory) == sorted(self.facts)
            assert sorted(turn.text for turn in memory.turns()) == sorted(self.turns)
            assert life.hand_edits(memory) == self.edits

    def set_up(self, memory):
        pass

    def on_opening(self, memory):
        pass

    def finish(self, memory, told):
        pass


class Import(Operation):
    def set_up(self, memory):
        self.source = self.home.with_name(f"{self.profile}-{next(self.numbers)}")
        self.source.mkdir()
        # A turn that is said twice must come back twice, however the import was cut.
        said = [word(next(self.numbers)) for _ in range(5)] + ["Thanks."] * 2
        turns = [(f"{self.source.name}-{n}", text) for n in range(2) for text in said]
        life.transcript(self.source / "talk.jsonl", turns)
        notes = [saying(next(self.numbers)) for _ in range(2)]
        (self.source / "USER.md").write_text("".join(f"- {note}\n" for note in notes))
        self.turns += [text for _, text in turns]
        self.facts.update(notes)

    def act(self, tell):
        with self.open() as memory:
            memory.import_path(self.source)

    def finish(self, memory, told):
        memory.import_path(self.source)


class Dream(Operation):
    def set_up(self, memory):
        self.said = [saying(next(self.numbers)) for _ in range(4)]
        for text in self.said:
            self.record(memory, text)
        self.facts.update(self.said)

    def act(self, tell):
        with self.open() as memory:
            memory.dream()
            memory.compact("chat")

    def finish(self, memory, told):
        assert memory.dream().status in ("done", "idle")
        life.assert_learned_once(memory, self.said)


class FileSync(Operation):
    """Hand edits go in, and changes come out, in the same two files."""

    def set_up(self, memory):
        deleted, self.doomed = self.remember(memory), self.remember(memory, "memory")
        self.new = saying(next(self.numbers))
        life.drop_line(self.folder / "USER.md", deleted.text)
        self.type_line("USER.md")
        self.type_line("MEMORY.md")
        self.facts.remove(deleted.text)

    def act(self, tell):
        with self.open() as memory:
            memory.log()
            tell("taken in")
            memory.remember(self.new)
            tell("remembered")
            memory.forget(self.doomed.id)
            tell("forgotten")

    def check(self, told):
        # An edit on top of a stale file must not take what the file lacks for deleted.
        if "taken in" in told and self.rng.random() < 0.5:
            self.type_line("USER.md")
            self.type_line("MEMORY.md")
        super().check(told)

    def finish(self, memory, told):
        active = life.texts(memory)
        if "remembered" in told or self.new in active:
            self.facts.add(self.new)
        # Only the command may have forgotten it, and that is in the log.
        forgets = [change.cause for change in memory.log() if change.actor == "user"]
        if "forgotten" in told or f"forget #{self.doomed.id}" in forgets:
            self.facts.remove(self.doomed.text)


class Erase(Operation):
    def set_up(self, memory):
        self.name = word(next(self.numbers))
        self.secret = memory.remember(f"My therapist is {self.name}.")
        memory.record("private", "user", self.secret.text)
        memory.record("private", "assistant", f"So you see {self.name}.")
        memory.compact("private")
        assert memory.search(self.name)

    def act(self, tell):
        with self.open() as memory:
            assert memory.erase(self.secret.id).complete

    def on_opening(self, memory):
        assert not unfinished(memory._ws.db)

    def finish(self, memory, told):
        if self.secret.text in life.texts(memory):
            assert memory.erase(self.secret.id).complete
        assert not unfinished(memory._ws.db)
        assert holders(self.folder, self.name) == []
        private = [turn.text for turn in memory.turns("private")]
        assert self.name not in "".join(private)
        self.turns += private[-2:]


class Creation(Operation):
    """The first migration, which makes a store from nothing."""

    def prepare(self):
        pass

    def act(self, tell):
        self.open().close()

    def finish(self, memory, told):
        self.remember(memory)


class Upgrade(Operation):
    """A later release's migration of a store in use. Run twice or by half, it would fail."""

    def set_up(self, memory):
        schema.VERSION += 1

    @staticmethod
    def script(version):
        table = f"upgrade_{version}"
        return f"""
            CREATE TABLE {table} (n BIGINT PRIMARY KEY);
            INSERT INTO {table} VALUES (1);
            ALTER TABLE turns RENAME COLUMN text TO {table};
            INSERT INTO {table} VALUES (2);
            ALTER TABLE turns RENAME COLUMN {table} TO text;
        """

    def act(self, tell):
        self.open().close()

    def finish(self, memory, told):
        assert memory._ws.db.value(f"SELECT COUNT(*) FROM upgrade_{schema.VERSION}") == 2
