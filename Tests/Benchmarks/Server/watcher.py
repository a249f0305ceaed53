"""Another container's app, which saves and listens until its standard input ends.

It is a program of its own, so that nothing in the benchmark's interpreter can delay it.
"""

import contextlib
import http.client
import itertools
import json
import select
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from measuring import require
from virga import Virga, create, subscribe

PAUSE_SECONDS = 0.02
PATIENCE_SECONDS = 60


@dataclass
class Waits:
    """The longest of each kind, in seconds from just before a save was sent."""

    save: float = 0
    notification: float = 0
    saves: int = 0
    refused: int = 0
    unheard: int = 0


@contextlib.contextmanager
def watching(other: Virga) -> Iterator[Waits]:
    """The result is filled in when the block ends."""
    other.apply([[create("Notes", None, text="first")]])
    other.call(other.request("subscriptions/modify", {"operations": [subscribe("Notes")]}))
    paths = [other.request("records/modify", {}).path, other.new_event_stream()]
    command = [sys.executable, "-B", __file__, f"{other.host}:{other.port}", *paths]
    waits = Waits()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        require(child.stdout and child.stdout.readline(), "the bystander did not start")
        try:
            yield waits
        finally:
            output = child.communicate()[0]
    require(child.returncode == 0, "the bystander failed")
    vars(waits).update(json.loads(output))


def notified_names(address: str, path: str, seconds: float) -> Iterator[str]:
    """The records that a device hears of, from its first notification on, until the stream or the time ends."""
    deadline = time.monotonic() + seconds
    with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("GET", path)
        for line in connection.getresponse():
            if line.startswith(b"data:") and b'"qry"' in line:
                yield json.loads(line.removeprefix(b"data:"))["ck"]["qry"]["rid"]
            if time.monotonic() > deadline:
                return


def is_saved(connection: http.client.HTTPConnection, path: str, name: str) -> bool:
    try:
        connection.request("POST", path, json.dumps({"operations": [create("Notes", name, text="hello")]}))
        response = connection.getresponse()
        return b"serverErrorCode" not in response.read() and response.status == 200
    except (OSError, http.client.HTTPException):
        connection.close()
        return False


def watch(address: str, save_path: str, events_path: str) -> Waits:
    waits = Waits()
    sent: dict[str, float] = {}
    heard: dict[str, float] = {}

    def listen() -> None:
        for name in notified_names(address, events_path, float("inf")):
            heard.setdefault(name, time.monotonic())

    def hear_all() -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while any(name not in heard for name in sent) and time.monotonic() < deadline:
            time.sleep(PAUSE_SECONDS)

    threading.Thread(target=listen, daemon=True).start()
    connection = http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)
    # The first save opens both connections, and is not counted.
    require(is_saved(connection, save_path, "warm-up"), "the bystander cannot save")
    sent["warm-up"] = 0
    hear_all()
    require(heard, "the bystander hears nothing")
    sent.clear()
    print("ready", flush=True)
    for number in itertools.count():
        name, start = f"note-{number}", time.monotonic()
        if is_saved(connection, save_path, name):
            sent[name] = start
        waits.save = max(waits.save, time.monotonic() - start)
        waits.saves += 1
        if select.select([sys.stdin], [], [], PAUSE_SECONDS)[0]:
            break
    hear_all()
    waits.notification = max((heard.get(name, time.monotonic()) - start for name, start in sent.items()), default=0)
    waits.refused = waits.saves - len(sent)
    waits.unheard = sum(name not in heard for name in sent)
    return waits


if __name__ == "__main__":
    print(json.dumps(asdict(watch(*sys.argv[1:]))))
