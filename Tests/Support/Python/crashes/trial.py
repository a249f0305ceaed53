"""The load and its audit. The caller chooses the faults. The seed fixes each writer's choices, but not their timing."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from processes import wait_until

from crashes.actor import Actor, await_steps
from crashes.app import App
from crashes.followers import Listener, Mirror
from crashes.histories.contest import Contest
from crashes.indexer import Indexer
from crashes.promises import Broken, Promise
from crashes.pushes import Pushed
from crashes.streams import Stream
from crashes.system import Pace, System
from crashes.webhooks import Hooked
from crashes.writers import Batcher, Cascader, LongCascader, Saver, Uploader, Writer


class Trial:
    """Make it while the system is well, cause faults inside `load()`, let the system recover, and then `audit()`."""

    def __init__(self, system: System, seed: int, pace: Pace | None = None):
        self._app = App(system, pace or Pace())
        self._seed = seed
        self._indexer = Indexer(self._app)
        self.writers: list[Writer] = []
        self._mirrors: list[Mirror] = []
        self._listeners: list[Listener] = []
        self._add(Saver("saver", self._app, seed))
        self._add(Batcher("batcher", self._app, seed))
        self._add(Cascader("cascader", self._app, seed))
        self._add(Uploader("uploader", self._app, seed))
        self._pushed = Pushed(self.writers[0])
        self._brisk_writers = list(self.writers)
        self.contest = Contest(self._app, seed)
        self._receivers = ExitStack()
        self._hooked = [Hooked(database, self.writers, self._receivers) for database in ["private", "public"]]

    def add_long_cascades(self) -> None:
        writer = LongCascader("long-cascader", self._app, self._seed)
        self._add(writer)
        writer.grow_first_tree()

    def _add(self, writer: Writer) -> None:
        self.writers.append(writer)
        self._listeners.append(Listener(writer))
        if writer.ledger.is_custom_zone:
            self._mirrors.append(Mirror(writer))

    @property
    def _actors(self) -> list[Actor]:
        """In the order of their audits."""
        followers = [*self._mirrors, *self._listeners, self._pushed, *self._hooked]
        return [self._indexer, *self.writers, *followers, *self.contest.actors]

    @property
    def has_failed(self) -> bool:
        return any(actor.failure for actor in self._actors)

    @contextmanager
    def load(self) -> Iterator[None]:
        """The listeners go on after it, since notifications may still be due."""
        for actor in self._actors:
            actor.start(self._app.pace.slowdown)
        try:
            yield
        finally:
            busy = [actor for actor in self._actors if not isinstance(actor, Stream)]
            for actor in busy:
                actor.ask_to_stop()
            for actor in busy:
                actor.join()

    def close(self) -> None:
        for actor in self._actors:
            actor.ask_to_stop()
        self._receivers.close()

    def hurry(self) -> None:
        """Sets the clients to work at once, so that a fault finds even a light load under way."""
        for actor in [*self._brisk_writers, *self.contest.rivals]:
            actor.hurry()

    def await_progress(self, steps: int = 1) -> None:
        await_steps(self._brisk_writers, steps, 2 * self._app.pace.patience_seconds)

    def await_deliveries(self) -> None:
        """Until streams, pushes and webhooks have had as many messages as are due now.

        The writers rest meanwhile. If they outran a slow machine's deliveries, each wait would outlast the one before.
        """
        due = [sum(list(writer.ledger.due_notifications.values())) for writer in self.writers]

        def have_caught_up() -> bool:
            return (
                all(len(listener.heard) >= count for listener, count in zip(self._listeners, due, strict=True))
                and self._pushed.count >= 2 * due[0]
                and sum(hooked.count for hooked in self._hooked) >= sum(due)
            )

        seconds = 10 * self._app.pace.patience_seconds
        with ExitStack() as rest:
            for actor in [*self.writers, *self.contest.rivals]:
                rest.enter_context(actor.held())
            wait_until("the deliveries catch up", lambda: have_caught_up() or self.has_failed, seconds)

    def audit(self) -> list[tuple[str, Broken]]:
        """Each broken promise, with the name of the actor that found it."""
        findings: list[tuple[str, Broken]] = []
        audits: list[tuple[str, Callable[[], None]]] = [
            (actor.name, audit) for actor in self._actors for audit in actor.audits()
        ]
        for name, audit in [*audits, ("virga", self._check)]:
            try:
                audit()
            except* Broken as group:
                findings += [(name, broken) for broken in group.exceptions if isinstance(broken, Broken)]
        for actor in self._actors:
            if isinstance(actor.failure, Broken):
                findings.append((actor.name, actor.failure))
            elif actor.failure:
                raise actor.failure
        return findings

    def _check(self) -> None:
        try:
            self._app.system.check()
        except ChildProcessError as error:
            raise Broken(Promise.CHECK, str(error)) from error

    def summary(self) -> str:
        ledgers = [writer.ledger for writer in self.writers]
        return (
            f"seed {self._seed}: "
            f"{sum(len(ledger.acknowledgements) for ledger in ledgers)} acknowledged writes, "
            f"{sum(ledger.interrupted for ledger in ledgers)} failed attempts, "
            f"{sum(len(listener.heard) for listener in self._listeners)} notifications, "
            f"{self._pushed.count} pushes, "
            f"{sum(hooked.count for hooked in self._hooked)} webhook messages, "
            f"{self._indexer.builds} index builds, {self.contest.summary()}"
        )
