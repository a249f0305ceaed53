"""Processes, HTTP calls and wrk runs: what every part of the benchmark measures with. All traffic stays on loopback."""

import contextlib
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from processes import Process, wait_until

CONNECTIONS = 32
# PostgreSQL's workers come and go while they are being measured.
PROCESS_ENDED = (FileNotFoundError, ProcessLookupError)

Subject = TypeVar("Subject")
Figure = TypeVar("Figure")


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: object = None

    def encoded(self) -> "Request":
        """With its body already spelt, so that a timed call does not include that."""
        return Request(self.method, self.path, json.dumps(self.body, separators=(",", ":")).encode())


@dataclass(frozen=True)
class Load:
    rate: float
    p99_ms: float
    cpu_us: float

    @staticmethod
    def median(runs: Sequence["Load"]) -> "Load":
        return Load(*(statistics.median(getattr(run, name) for run in runs) for name in ("rate", "p99_ms", "cpu_us")))


def require(condition: object, problem: str) -> None:
    if not condition:
        raise SystemExit(f"benchmark: {problem}")


def alternate(subjects: Sequence[Subject], measure: Callable[[Subject], Figure], rounds: int) -> list[list[Figure]]:
    """Each subject's figures. They take turns, and a different one begins each round, so all meet the same drift."""
    figures: list[list[Figure]] = [[] for _ in subjects]
    for first in range(rounds):
        for turn in range(first, first + len(subjects)):
            figures[turn % len(subjects)].append(measure(subjects[turn % len(subjects)]))
    return figures


def print_table(title: str, rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, with the first row as the heading."""
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    print(f"\n{title}\n", lines[0], "|---" * len(rows[0]) + "|", *lines[1:], sep="\n", flush=True)


@contextlib.contextmanager
def running(command: Sequence[object], folder: Path, variables: dict[str, str] | None = None) -> Iterator[Process]:
    """Runs a program that Virga is compared with. Its output goes to a file in `folder`."""
    process = Process([str(word) for word in command], os.environ | (variables or {}), folder / "peer.log")
    try:
        yield process
    finally:
        process.stop()


class Line(threading.local):
    """Each thread's own connection to a server."""

    def __init__(self, host: str, port: int):
        self.connection = http.client.HTTPConnection(host, port, timeout=300)
        self.last_used = 0.0


class Server:
    """Calls and measures a running program, with its children."""

    def __init__(self, process: Process, port: int, ready_path: str, host: str = "127.0.0.1"):
        self.process, self.host, self.port = process, host, port
        self.url = f"http://{host}:{port}"
        # The processes whose CPU and memory count as this server's, with their children.
        self.measured = [process.child.pid]
        self.line = Line(host, port)
        wait_until(f"{self.url} is ready", lambda: self.answers(ready_path), seconds=60)

    def answers(self, path: str) -> bool:
        self.process.require_running()
        try:
            return self.send(Request("GET", path))[0] == 200
        except OSError:
            return False

    def send(self, request: Request, headers: dict[str, str] | None = None) -> tuple[int, bytes]:
        # The server may have closed a connection that has been idle.
        if time.monotonic() - self.line.last_used > 2:
            self.line.connection.close()
        body = request.body if request.body is None or isinstance(request.body, bytes) else json.dumps(request.body)
        self.line.connection.request(
            request.method, request.path, body, {"Content-Type": "application/json"} | (headers or {})
        )
        response = self.line.connection.getresponse()
        reply = response.status, response.read()
        self.line.last_used = time.monotonic()
        return reply

    def call(self, request: Request, headers: dict[str, str] | None = None) -> Any:
        return json.loads(self.check(request, headers))

    def check(self, request: Request, headers: dict[str, str] | None = None) -> bytes:
        status, body = self.send(request, headers)
        error = body.find(b"serverErrorCode")
        require(status < 300 and error < 0, f"{request.path[:80]} gave {status}: {body[max(0, error - 200) :][:500]!r}")
        return body

    def process_ids(self) -> list[int]:
        return process_tree(self.measured)

    def cpu_seconds(self) -> float:
        return process_tree_seconds(self.measured)

    def memory_mib(self) -> float:
        """PSS, which counts a shared page once."""
        return sum(proc_mib(pid, "smaps_rollup", "Pss") for pid in self.process_ids())

    def busy_cores(self, seconds: float) -> float:
        before = self.cpu_seconds()
        time.sleep(seconds)
        return (self.cpu_seconds() - before) / seconds

    def settle(self, cores: float = 0.1, spans: Sequence[float] = (0.25,)) -> None:
        """Waits for work that goes on after the replies, so that it is charged to the run that caused it.

        That has ended when fewer than `cores` are busy in each of `spans`, which are seconds, in a row.
        """

        def is_quiet() -> bool:
            return all(self.busy_cores(seconds) < cores for seconds in spans)

        wait_until("the server is idle", is_quiet, seconds=600, pause=0)

    def load(self, requests: Sequence[Request], seconds: int, meanwhile: Callable[[], None] = lambda: None) -> Load:
        with tempfile.NamedTemporaryFile("w") as file:
            for request in requests:
                print(
                    request.method, request.path, json.dumps(request.body) if request.body else "", sep="\t", file=file
                )
            file.flush()
            script = Path(__file__).with_name("requests.lua")
            self.settle()
            cpu = self.cpu_seconds()
            command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s", "-s", str(script)]
            with subprocess.Popen([*command, self.url, "--", file.name], stdout=subprocess.PIPE, text=True) as wrk:
                meanwhile()
                output = wrk.communicate()[0]
        count, microseconds, p99, failed = map(float, output.splitlines()[-1].split())
        require(count > 0, f"{self.url} answered no request within {seconds} s")
        require(failed == 0, f"{failed:.0f} of {count:.0f} requests failed")
        self.settle()
        return Load(count / microseconds * 1e6, p99 / 1000, (self.cpu_seconds() - cpu) / count * 1e6)


def process_tree(roots: Sequence[int]) -> list[int]:
    found = list(roots)
    for parent in found:
        with contextlib.suppress(*PROCESS_ENDED):
            for children in Path(f"/proc/{parent}/task").glob("*/children"):
                found += map(int, children.read_text().split())
    return found


def process_tree_seconds(roots: Sequence[int]) -> float:
    """User and system time, including that of children which have ended."""
    return sum(map(process_seconds, process_tree(roots)))


def process_seconds(pid: int) -> float:
    children = sum(map(int, read_proc(pid, "stat").rpartition(")")[2].split()[13:15])) / os.sysconf("SC_CLK_TCK")
    try:
        # The clock that clock_getcpuclockid gives, which counts nanoseconds where /proc counts hundredths.
        return children + time.clock_gettime(~pid << 3 | 2)
    except OSError:
        return 0


def read_proc(pid: int, file: str) -> str:
    try:
        return Path(f"/proc/{pid}/{file}").read_text()
    except PROCESS_ENDED:
        return ""


def proc_mib(pid: int, file: str, key: str) -> float:
    lines = read_proc(pid, file).splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(key + ":")) / 1024
