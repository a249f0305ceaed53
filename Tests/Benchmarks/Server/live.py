"""Live queries, with many users who each follow a channel of their own."""

import json
import queue
import random
import resource
import selectors
import socket
import statistics
import threading
import time

from measuring import Request, print_table, require
from virga import Virga, create, where


class Streams:
    """Open live queries. `heard` gets (listener, record name, time) for each record that is added."""

    def __init__(self, virga: Virga, requests: list[Request]):
        self.heard: queue.SimpleQueue[tuple[int, str, float]] = queue.SimpleQueue()
        self.unread = [b""] * len(requests)
        self.selector = selectors.DefaultSelector()
        self.is_stopping = False
        for number, request in enumerate(requests):
            self.open(virga, number, request)
        self.thread = threading.Thread(target=self.listen, daemon=True)
        self.thread.start()

    def open(self, virga: Virga, number: int, request: Request) -> None:
        body = json.dumps(request.body)
        connection = socket.create_connection((virga.host, virga.port), timeout=60)
        head = f"POST {request.path} HTTP/1.1\r\nHost: {virga.host}\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall((head + body).encode())
        reply = b""
        while b"\n\n" not in reply:
            piece = connection.recv(65536)
            reply += piece
            require(piece and reply.startswith(b"HTTP/1.1 200"), f"a live query got {reply[:300]!r}")
        self.unread[number] = reply.partition(b"\n\n")[2]
        self.selector.register(connection, selectors.EVENT_READ, (number, connection))

    def listen(self) -> None:
        while not self.is_stopping:
            for key, _ in self.selector.select(timeout=0.2):
                self.receive(*key.data)

    def receive(self, number: int, connection: socket.socket) -> None:
        piece = connection.recv(65536)
        require(piece, "the gateway closed a live query")
        *events, self.unread[number] = (self.unread[number] + piece).split(b"\n\n")
        for event in events:
            if b"\nevent: changes\n" in event:
                for record in json.loads(event.partition(b"\ndata: ")[2])["added"]:
                    self.heard.put((number, record["recordName"], time.perf_counter()))

    def stop(self) -> None:
        self.is_stopping = True
        self.thread.join()
        for key in list(self.selector.get_map().values()):
            key.data[1].close()


def live_query(virga: Virga, number: int) -> Request:
    """A new user's, for their own channel and everyone's."""
    query = {"recordType": "Messages", "filterBy": where("channel", "IN", [f"channel-{number}", "everyone"])}
    request = virga.request("records/live", {"query": query}, user=virga.sign_in(f"user-{number}"))
    return Request("POST", request.path.replace("/database/1/", "/virga/1/database/", 1), request.body)


def seconds_to_reach(virga: Virga, streams: Streams, channel: str, name: str, expected: set[int]) -> float:
    """From just before the save is sent until the last listener has the record."""
    start = time.perf_counter()
    virga.apply([[create("Messages", name, channel=channel)]])
    heard = [streams.heard.get(timeout=60) for _ in expected]
    require({(number, record) for number, record, _ in heard} == {(each, name) for each in expected}, "wrong listeners")
    return heard[-1][2] - start


def run(virga: Virga, rounds: int, count: int) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    virga.apply([[create("Messages", None, channel="nobody")]])
    query = {"recordType": "Messages", "filterBy": where("channel", "IN", ["nobody", "everyone"])}
    virga.prepare(virga.request("records/query", {"query": query}))
    streams = Streams(virga, [live_query(virga, number) for number in range(count)])
    # The saves go on for longer than a heartbeat's period, so that the heartbeats of all the others are in the figures.
    chosen = random.Random(4).choices(range(count), k=min(3000, count * 2))
    delays = []
    for step, each in enumerate(chosen):
        delays.append(seconds_to_reach(virga, streams, f"channel-{each}", f"to-{step}", {each}) * 1000)
        time.sleep(0.01)
    everyone = set(range(count))
    broadcasts = [seconds_to_reach(virga, streams, "everyone", f"all-{number}", everyone) for number in range(rounds)]
    memory = virga.memory_mib()
    streams.stop()
    print_table(
        f"Live queries, with {count:,} open",
        [
            ["Measure", "Figure"],
            ["A save to its one listener, median", f"{statistics.median(delays):.1f} ms"],
            ["The same, p99", f"{statistics.quantiles(delays, n=100)[98]:.1f} ms"],
            ["A save to all of them", f"{statistics.median(broadcasts):.2f} s"],
            ["PSS", f"{memory:.0f} MiB"],
        ],
    )
