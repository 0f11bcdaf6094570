"""Eight processes on one profile, which none of them has seen before."""

import time

from faults import life
from faults.children import Child
from faults.life import saying
from faults.scale import seeded, times

from citemem import Memory

PROCESSES = 8
ROUNDS = times(2, 12)


def busy(home, me):
    def work(tell):
        rng = seeded("crowd", me)
        numbers = iter(range(1000 * me, 1000 * (me + 1)))
        with Memory(home) as memory:
            files = [memory.path("USER.md"), memory.path("MEMORY.md")]
            for _ in range(ROUNDS):
                for step in rng.sample(["record", "remember", "type", "dream"], 4):
                    text = saying(next(numbers))
                    if step == "record":
                        memory.record(rng.choice(["shared", f"own-{me}"]), "user", text)
                    elif step == "remember":
                        memory.remember(text)
                    elif step == "type":
                        time.sleep(rng.random() / 20)
                        life.add_line(rng.choice(files), text)
                    else:
                        assert memory.dream().status in ("done", "idle", "busy")
                        memory.search(text)
                    tell([step, text])

    return work


def test_every_acknowledged_write_is_there_and_nothing_is_learned_twice(home):
    children = [Child(busy(home, me)) for me in range(PROCESSES)]
    told = [pair for child in children for pair in child.wait()]
    assert len(told) == PROCESSES * ROUNDS * 4
    recorded = sorted(text for step, text in told if step == "record")
    with Memory(home) as memory:
        memory.dream()
        assert sorted(turn.text for turn in memory.turns()) == recorded
        assert life.texts(memory) == sorted(text for step, text in told if step != "dream")
        assert life.texts(memory, None) == life.texts(memory)
        life.assert_learned_once(memory, recorded)
        life.assert_sound(memory)
    print(f"\n{PROCESSES} processes, {len(told)} steps")
