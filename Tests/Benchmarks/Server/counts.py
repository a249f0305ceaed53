"""What one request asks of the kernel and the database. Unlike times, these do not depend on the machine's speed."""

import contextlib
import statistics
import struct
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from citus import Node
from measuring import Request, print_table, process_tree, require
from virga import Virga, create
from whistles import GENRES, whistles

ZONE = "Own"
# Vacuuming would write to the log at times of its own.
POSTGRES_FLAGS = ["--autovacuum=off"]
LAYOUT = struct.Struct("3q")

Counts = dict[str, float]


def preloading(folder: Path) -> dict[str, str]:
    """The variables that have one server count in this new folder."""
    folder.mkdir()
    library, source = folder / "counter.so", Path(__file__).with_name("counter.c")
    flags = ["-shared", "-fPIC", "-O1", "-Wall", "-Werror"]
    subprocess.run(["clang", *flags, "-o", str(library), str(source), "-lsqlite3", "-lpq"], check=True)
    (folder / "counts").write_bytes(bytes(LAYOUT.size))
    return {"LD_PRELOAD": str(library), "VIRGA_COUNTS": str(folder / "counts")}


@contextlib.contextmanager
def counting_system_calls(pids: Sequence[int], counts: Counts) -> Iterator[None]:
    """perf counts in the kernel, so unlike strace it does not change how the processes take turns."""
    command = ["perf", "stat", "-x,", "-e", "raw_syscalls:sys_enter", "-p", ",".join(map(str, pids))]
    pipe = subprocess.PIPE
    with subprocess.Popen([*command, "--", "sh", "-c", "echo; cat"], stdin=pipe, stdout=pipe, stderr=pipe) as perf:
        has_begun = perf.stdout and perf.stdout.readline()
        if has_begun:
            yield
        output = perf.communicate()[1].decode()
    require(has_begun and perf.returncode == 0, f"perf cannot count system calls: {output}")
    count = output.splitlines()[-1].partition(",")[0]
    counts["System calls"] = 0 if count == "<not counted>" else int(count)


class Counter:
    def __init__(self, virga: Virga, folder: Path):
        self.virga, self.file = virga, folder / "counts"
        self.postgres = Node(virga.postgres.url) if virga.postgres else None

    def totals(self) -> Counts:
        statements, pages, round_trips = LAYOUT.unpack(self.file.read_bytes())
        require(statements and (round_trips if self.postgres else pages), "the preloaded library has counted nothing")
        if not self.postgres:
            return {"Statements": statements, "Pages written": pages}
        [row] = self.postgres.rows(
            """SELECT (pg_current_wal_insert_lsn() - '0/0') / 8192 AS pages,
                pg_snapshot_xmax(pg_current_snapshot())::text::bigint AS ids"""
        )
        return {
            "Statements": statements,
            "Round trips": round_trips,
            "Pages of log": row["pages"],
            "Transaction IDs": row["ids"],
        }

    def during(self, work: Callable[[], object]) -> tuple[Counts, float]:
        """With the seconds that passed. Work that goes on after the replies is included."""
        counts: Counts = {}
        with counting_system_calls(process_tree([self.virga.process.child.pid]), counts):
            before, start = self.totals(), time.monotonic()
            work()
            self.virga.settle()
            after, seconds = self.totals(), time.monotonic() - start
        return counts | {name: after[name] - before[name] for name in after}, seconds


def workloads(virga: Virga, count: int, seed: int) -> dict[str, list[Request]]:
    """Each reads or writes `count` times: in that many requests, or in one batch."""
    stored, fresh = whistles(count, seed=0), whistles(count, seed)
    operations = [create("Whistles", each.name, genre=each.genre, comments=each.comments) for each in fresh]
    batch = {"operations": operations, "desiredKeys": []}
    return {
        "Lookup": [virga.lookup(each.name) for each in stored],
        "Query": [virga.newest(each.genre) for each in stored],
        "Public save": [virga.save(each) for each in fresh],
        "Private save": [virga.save(each, ZONE) for each in fresh],
        "A record of a public batch": [virga.request("records/modify", batch)],
        "A record of a private batch": [virga.request("records/modify", batch, ZONE)],
    }


def measure(counter: Counter, count: int, rounds: int) -> dict[str, Counts]:
    virga = counter.virga

    def send(requests: Sequence[Request]) -> None:
        for request in requests:
            virga.check(request)

    virga.store(whistles(10 * count, seed=0))
    virga.create_zone(ZONE)
    virga.check(virga.save(whistles(1, seed=0)[0], ZONE))
    for zone in None, ZONE:
        virga.prepare(virga.newest(GENRES[0], zone))
    for requests in workloads(virga, count, seed=1).values():
        send(requests[:10])
    virga.settle()
    idle, idle_seconds = counter.during(lambda: time.sleep(5))
    runs: dict[str, list[Counts]] = {}
    for number in range(rounds):
        for title, requests in workloads(virga, count, seed=2 + number).items():
            spent, seconds = counter.during(partial(send, requests))
            own = {name: max(0, spent[name] - idle[name] * seconds / idle_seconds) / count for name in spent}
            runs.setdefault(title, []).append(own)
    return {title: {name: statistics.median(run[name] for run in own) for name in idle} for title, own in runs.items()}


def run(counters: Sequence[Counter], scale: float, rounds: int) -> None:
    """The counters are of this build, and then of any baseline, on one kind of database."""
    count = min(1000, max(10, round(500 * scale)))
    builds = [measure(counter, count, rounds) for counter in counters]

    def cell(title: str, name: str) -> str:
        own, *others = (f"{build[title][name]:.2f}" for build in builds)
        return own + "".join(f" ({other})" for other in others)

    names = list(builds[0]["Lookup"])
    rows = [[title, *(cell(title, name) for name in names)] for title in builds[0]]
    heading = f"{counters[0].virga.name}: counts for each request from one client; medians of {rounds} runs"
    print_table(heading + ", with the baseline's in brackets" * (len(builds) > 1), [["Request", *names], *rows])
