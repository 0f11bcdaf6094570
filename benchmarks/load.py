"""A bounded load test on loopback: two servers, two workers, and a PostgreSQL that crashes.

    python benchmarks/load.py [--profiles 1000] [--turns 200] [--writes 2000] [--minutes 30]

Each profile's history is loaded first. Then clients write and search over HTTP while the workers
learn it all, a server and a worker are killed, and PostgreSQL is stopped without a checkpoint.
Last, search is timed in turn in this database and in a copy made at a tenth of the profiles.
Embeddings are off. It starts and removes everything that it uses, and exits 1 if a check fails.
"""

import argparse
import http.client
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles

from load_talk import TAG, fill, message, profile_name, question
from postgres_server import Server, throwaway_server

from citemem.config import Config
from citemem.learn.worker import Worker
from citemem.recall.search import search
from citemem.store.connect import connect_shared
from citemem.store.postgres_pool import close_pools
from citemem.store.tokens import Tokens
from citemem.store.workspace import Workspace

CLIENTS = 6
SEARCHES = 600
SETTINGS = {"CITEMEM_EMBEDDING_MODEL": "none", "CITEMEM_DREAM_HOURS": "0", "OMP_NUM_THREADS": "1"}

_NOT_OWN = f"regexp_replace(text, profile, '', 'g') ~ '{TAG}'"
MUST_BE_ZERO = {
    "turns stored twice": "SELECT COUNT(*) - COUNT(DISTINCT (profile, ref)) FROM turns",
    **{
        f"{table} with another profile's text": f"SELECT COUNT(*) FROM {table} WHERE {_NOT_OWN}"
        for table in ("turns", "facts", "summaries")
    },
    "turns not learned exactly once": """
        SELECT COUNT(*) FROM turns LEFT JOIN (
            SELECT profile, turn::bigint AS id, COUNT(*) AS times
            FROM batches, json_array_elements_text(turns::json) AS turn GROUP BY 1, 2
        ) AS read USING (profile, id) WHERE role = 'user' AND times IS DISTINCT FROM 1""",
    "summaries written twice": """
        SELECT COUNT(*) - COUNT(DISTINCT (profile, first_turn)) FROM summaries""",
}
COUNTS = {
    "profiles": "SELECT COUNT(*) FROM profiles",
    "turns": "SELECT COUNT(*) FROM turns",
    "facts": "SELECT COUNT(*) FROM facts",
    "summaries": "SELECT COUNT(*) FROM summaries",
    "Dream runs cut short and taken up": "SELECT COUNT(*) FROM runs WHERE status = 'interrupted'",
}


class Fleet:
    """The servers and workers. Each has a home of its own, and all append to one log."""

    def __init__(self, scratch: Path) -> None:
        self.log = scratch / "fleet.log"
        self.log.touch()
        self.ports: dict[str, int] = {}
        self._scratch = scratch
        self._running: dict[str, subprocess.Popen] = {}

    def start(self, name: str) -> None:
        serves = name.startswith("server")
        words = ["serve", "--port", "0", "--no-worker"] if serves else ["worker"]
        with self.log.open("ab") as log:
            process = self._running[name] = subprocess.Popen(
                [sys.executable, "-m", "citemem", *words],
                env=os.environ | {"CITEMEM_HOME": str(self._scratch / name)},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        if serves:
            self.ports[name] = int(re.search(r":(\d+)", process.stdout.readline())[1])

    def kill(self, *names: str) -> None:
        for name in names or list(self._running):
            with self._running.pop(name) as process:
                process.kill()

    def faults(self) -> Counter[str]:
        """The errors in the log, by kind."""
        found = Counter()
        for line in self.log.read_text().splitlines():
            entry = json.loads(line) if line.startswith("{") else {}
            if entry.get("level") == "error":
                found[" ".join(str(entry[key]) for key in ("event", "error") if key in entry)] += 1
        return found

    def all_alive(self) -> bool:
        return all(process.poll() is None for process in self._running.values())


class Clients:
    """Each request goes to either server, and is tried again until it is answered."""

    def __init__(self, fleet: Fleet, tokens: dict[str, str]) -> None:
        self._fleet, self._tokens, self._names = fleet, tokens, list(tokens)
        self.acknowledged: list[tuple[str, str, str]] = []
        self.retries: list[int] = []
        self.strays: list[str] = []
        self.stopped = False

    def _ask(self, who: str, path: str, body: dict | None = None) -> tuple[int, str]:
        headers = {
            "Authorization": f"Bearer {self._tokens[who]}",
            "Content-Type": "application/json",
        }
        while not self.stopped:
            port = random.choice(list(self._fleet.ports.values()))
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
            try:
                method, data = ("POST", json.dumps(body)) if body else ("GET", None)
                connection.request(method, f"/v1/profiles/{path}", data, headers)
                reply = connection.getresponse()
                if reply.status != 503:
                    return reply.status, reply.read().decode()
            except (OSError, http.client.HTTPException):
                pass
            finally:
                connection.close()
            self.retries.append(port)
            time.sleep(0.2)
        raise InterruptedError

    def visit(self, number: int) -> None:
        chance = random.Random(number)
        who, other = chance.sample(self._names, 2)
        role, text = message(who, number, chance)
        turn = {"session": "live", "role": role, "text": text, "ref": f"live{number}"}
        status, reply = self._ask(who, f"{who}/turns", turn)
        assert status == 201, reply
        self.acknowledged.append((who, turn["ref"], text))
        if number % 10 == 0:
            status, reply = self._ask(who, f"{who}/search?q={question(chance).replace(' ', '+')}")
            assert status == 200 and who in reply, reply
            self.strays += set(re.findall(TAG, reply)) - {who}
            if self._ask(who, f"{other}/turns")[0] not in (403, 404):
                self.strays.append(other)


def step(what: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {what}", file=sys.stderr, flush=True)


def wait_until(condition: Callable[[], object], pause: float = 0.05) -> None:
    while not condition():
        time.sleep(pause)


def ask(server: Server, query: str) -> list[tuple]:
    with server.as_superuser("large") as admin:
        admin.execute("SET search_path = citemem")
        return admin.execute(query).fetchall()


def drive(server: Server, fleet: Fleet, clients: Clients, writes: int) -> None:
    def after(share: float) -> None:
        wait_until(lambda: len(clients.acknowledged) >= share * writes or visits[-1].done())

    with ThreadPoolExecutor(CLIENTS) as pool:
        try:
            visits = [pool.submit(clients.visit, number) for number in range(writes)]
            after(0.25)
            step("killing a server and a worker")
            fleet.kill("server1", "worker1")
            after(0.35)
            fleet.start("worker1")
            fleet.start("server1")
            after(0.6)
            step("crashing PostgreSQL")
            server.crash()
            time.sleep(2)
            server.start()
            for visit in visits:
                visit.result()
        finally:
            clients.stopped = True


def search_p95(home: Path, urls: list[str], names: list[str]) -> list[float]:
    """Opening the profile and searching, as a server does. The databases take turns."""
    chance, times = random.Random(0), {url: [] for url in urls}
    for _ in range(SEARCHES):
        name, query = chance.choice(names), question(chance)
        for url in chance.sample(urls, len(urls)):
            started = time.perf_counter()
            with Workspace(home, profile=name, flags={"database_url": url}, files=False) as ws:
                assert search(ws, query)
            times[url].append(1000 * (time.perf_counter() - started))
    return [quantiles(times[url], n=20)[-1] for url in urls]


def load(server: Server, home: Path, names: list[str], turns: int) -> list[str]:
    """Gives the addresses of the small copy and the large database."""
    large = os.environ["CITEMEM_DATABASE_URL"] = server.create("large")
    few = len(names) // 10
    step(f"loading and learning {few} profiles")
    for name in names[:few]:
        fill(home, name, turns)
    Worker(home).run_once()
    close_pools()
    small = server.create("small", like="large")
    step(f"loading {len(names) - few} more")
    for name in names[few:]:
        fill(home, name, turns)
    return [small, large]


def run(server: Server, fleet: Fleet, home: Path, options: argparse.Namespace) -> bool:
    names = [profile_name(number) for number in range(options.profiles)]
    urls = load(server, home, names, options.turns)
    issuer = Tokens(connect_shared(home, Config(home)))
    clients = Clients(fleet, {name: issuer.create("person", [name]) for name in names})
    for name in ("server1", "server2", "worker1", "worker2"):
        fleet.start(name)
    step("writing and searching")
    drive(server, fleet, clients, options.writes)
    step("waiting for the workers")
    behind = "SELECT 1 FROM directory WHERE revision <> settled OR failures > 0 LIMIT 1"
    wait_until(lambda: not ask(server, behind), pause=2)
    survived = fleet.all_alive()
    fleet.kill()
    step("checking")
    stored = set(ask(server, "SELECT profile, ref, text FROM turns WHERE ref LIKE 'live%'"))
    counts = {what: ask(server, query)[0][0] for what, query in COUNTS.items()}
    counts |= {"acknowledged writes": len(clients.acknowledged), "retries": len(clients.retries)}
    faults = {what: ask(server, query)[0][0] for what, query in MUST_BE_ZERO.items()} | {
        "acknowledged writes lost": len(set(clients.acknowledged) - stored),
        "loaded turns lost": len(names) * options.turns - (counts["turns"] - len(stored)),
        "answers from another profile": len(clients.strays),
        "log lines with memory text": len(re.findall("depot|comes before", fleet.log.read_text())),
        "processes that died unasked": int(not survived),
    }
    few, many = search_p95(home, urls, names[: len(names) // 10])
    for what, count in (counts | faults).items():
        print(f"{what:40}{count:10,}")
    print(f"search p95: {few:.1f} ms among {len(names) // 10}, {many:.1f} ms among {len(names)}")
    print(f"ratio: {many / few:.2f} (at most 2)")
    return not any(faults.values()) and many <= 2 * few


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in {"profiles": 1000, "turns": 200, "writes": 2000, "minutes": 30}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("CITEMEM_")]:
        del os.environ[name]
    os.environ.update(SETTINGS)
    for number in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit("Stopped before the end."))
    signal.alarm(60 * options.minutes)
    with throwaway_server() as server, tempfile.TemporaryDirectory() as scratch:
        fleet = Fleet(Path(scratch))
        try:
            passed = run(server, fleet, Path(scratch, "home"), options)
        finally:
            fleet.kill()
            for fault, count in fleet.faults().items():
                step(f"logged {count} times: {fault}")
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
