"""What the dashboard's pages cost as memory grows.

    python benchmarks/dashboard.py [SMALL LARGE]

Each profile has that many facts in USER.md, each with a turn and a change of its own. The two take
turns on one server over loopback. A page is timed in processor time, twice: first after a change
to memory, when what the server keeps is out of date, and then again.
"""

import os
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import httpx2

from citemem.documents.sync import sync
from citemem.ledger.draft import Assertion, drafting
from citemem.recall.index import catch_up
from citemem.store.workspace import Workspace
from citemem.transcript.turns import record
from citemem.web.serving import http_server, listen
from citemem.web.site import Site

ROUNDS = 9
TOPICS = ("About", "Food and drink", "Tools", "Work")
PAGES = ("memory", "memory?page=9", "memory?fact=900", "files", "timeline", "dreams")
PAGES += ("search?q=shelf+77", "context", "work", "skills", "usage", "settings")


def fill(home: Path, facts: int) -> None:
    with Workspace(home, profile=f"p{facts}") as ws:
        with ws.writing():
            for number in range(facts):
                text = f"I keep item {random.getrandbits(32):x} on shelf {number}."
                record(ws, f"session {number // 20}", "user", text)
                with drafting(ws, "user", "remember") as draft:
                    draft.new_fact(Assertion(text, "written", ws.now(), topic=TOPICS[number % 4]))
        sync(ws)
        catch_up(ws)


def measure(client: httpx2.Client, sizes: tuple[int, int]) -> None:
    times, lengths = defaultdict(list), {}
    for turn in range(ROUNDS):
        for page in PAGES:
            for size in sizes:
                fact = {"text": f"I own boat {turn} {random.getrandbits(32):x}."}
                client.post(f"/v1/profiles/p{size}/facts", json=fact).raise_for_status()
                for visit in ("first", "again"):
                    start = time.process_time()
                    answer = client.get(f"/ui/p{size}/{page}").raise_for_status()
                    times[page, visit, size].append(time.process_time() - start)
                lengths[page, size] = len(answer.content)
    print(f"{'':20}{'after a change':^28}{'again':^28}kB")
    for page in PAGES:
        cells = []
        for visit in ("first", "again"):
            low, high = (statistics.median(times[page, visit, size]) * 1000 for size in sizes)
            cells.append(f"{low:6.1f} ms {high:6.1f} ms {high / low:4.1f}x   ")
        print(f"{page:20}{''.join(cells)}", *(lengths[page, size] // 1000 for size in sizes))


def main(small: int = 1_000, large: int = 10_000) -> None:
    random.seed(1)
    os.environ.setdefault("CITEMEM_EMBEDDING_MODEL", "none")
    with tempfile.TemporaryDirectory() as folder:
        for size in (small, large):
            fill(Path(folder), size)
        with closing(Site(Path(folder))) as site, listen("127.0.0.1", 0) as listener:
            server = http_server(site)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            token = site.tokens.create("person", ["*"])
            with httpx2.Client(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}",
                headers={"Authorization": f"Bearer {token}"},
                timeout=None,
                trust_env=False,
            ) as client:
                client.post("/signin", data={"token": token})
                measure(client, (small, large))
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
