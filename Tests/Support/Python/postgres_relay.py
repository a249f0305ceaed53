"""Passes connections on to PostgreSQL, and notes what each transaction sends there, and Citus to its workers."""

import re
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

# For the URL. With these, Citus reports each command to a worker as a notice.
OPTIONS = "?sslmode=disable&gssencmode=disable&options=-c%20citus.log_remote_commands%3Don"


@dataclass
class Transaction:
    began: float = 0
    ended: float = 0
    statements: list[str] = field(default_factory=list)
    round_trips: int = 0
    #: The bound values of all the statements, as they were sent.
    values: bytes = b""
    #: Each is a round trip: the worker's address, and the command.
    commands: list[tuple[str, str]] = field(default_factory=list)

    @property
    def has_two_phases(self) -> bool:
        return any(sql.startswith("PREPARE TRANSACTION") for _, sql in self.commands)

    def add(self, other: "Transaction") -> None:
        self.statements += other.statements
        self.round_trips += other.round_trips
        self.commands += other.commands


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target: tuple[str, int]):
        super().__init__(("127.0.0.1", 0), _Session)
        self.target = target
        self.port: int = self.socket.getsockname()[1]
        self.transactions: list[Transaction] = []


@contextmanager
def relaying(target: tuple[str, int]) -> Iterator[Relay]:
    with Relay(target) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()


def messages(source: socket.socket, is_client: bool) -> Iterator[tuple[bytes, bytes]]:
    """Each one's type and contents. A client's first has no type."""
    with source.makefile("rb") as stream, suppress(OSError):
        width = 0 if is_client else 1
        while len(head := stream.read(width + 4)) == width + 4:
            yield head[:width], stream.read(int.from_bytes(head[width:]) - 4)
            width = 1


def send(target: socket.socket, kind: bytes, body: bytes) -> None:
    with suppress(OSError):
        target.sendall(kind + (len(body) + 4).to_bytes(4) + body)


class _Session(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        self.current = Transaction()
        self.is_answered = threading.Event()
        with socket.create_connection(self.server.target) as database:
            for each in database, self.request:
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            replies = threading.Thread(target=self.pass_replies, args=[database], daemon=True)
            replies.start()
            self.pass_requests(database)
            with suppress(OSError):
                database.shutdown(socket.SHUT_RDWR)
            replies.join()

    def pass_requests(self, database: socket.socket) -> None:
        prepared: dict[bytes, bytes] = {}
        for kind, body in messages(self.request, is_client=True):
            self.current.began = self.current.began or time.monotonic()
            parts = body.split(b"\0", 2)
            if kind == b"P":
                prepared[parts[0]] = parts[1]
            elif kind == b"B":
                self.current.statements.append(prepared[parts[1]].decode())
                self.current.values += parts[2]
            elif kind == b"Q":
                self.current.statements.append(parts[0].decode())
                # Virga asks not to be sent notices.
                body = re.sub(rb"client_min_messages = \w+", b"client_min_messages = notice", body)
            if kind == b"S":
                self.is_answered.clear()
            send(database, kind, body)
            # Virga does not wait for a read's COMMIT, and the next transaction must not be taken for part of that one.
            if kind == b"S":
                self.is_answered.wait(30)

    def pass_replies(self, database: socket.socket) -> None:
        for kind, body in messages(database, is_client=False):
            if kind == b"N" and (command := re.search(rb"(?s)\0Missuing (.*?)\0Don server \S*@(\S+)", body)):
                self.current.commands.append((command[2].decode(), command[1].decode(errors="replace")))
                continue
            if kind == b"Z":
                self.current.round_trips += 1
                if body == b"I":
                    self.current.ended = time.monotonic()
                    self.server.transactions.append(self.current)
                    self.current = Transaction()
                self.is_answered.set()
            send(self.request, kind, body)
