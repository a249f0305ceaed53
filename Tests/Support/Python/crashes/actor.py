import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from processes import wait_until


class Actor(ABC):
    """Takes steps on a thread of its own while faults strike, and is audited afterwards."""

    pause_seconds = 0.03

    def __init__(self, name: str):
        self.name = name
        self.steps = 0
        self.failure: Exception | None = None
        self._stopping = threading.Event()
        self._wakeups = threading.Semaphore(0)
        self._may_step = threading.Event()
        self._may_step.set()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def audits(self) -> list[Callable[[], None]]:
        """Each raises `Broken`, or a group of them, if a promise was not kept."""

    def pause(self, slowdown: float) -> float:
        return self.pause_seconds * slowdown

    def start(self, slowdown: float) -> None:
        self._slowdown = slowdown
        self._thread.start()

    def ask_to_stop(self) -> None:
        self._stopping.set()
        self._wakeups.release()

    def hurry(self) -> None:
        """Cuts one pause short."""
        self._wakeups.release()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Takes no new step meanwhile."""
        self._may_step.clear()
        try:
            yield
        finally:
            self._may_step.set()

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                self._may_step.wait()
                self.step()
                self.steps += 1
                self._wakeups.acquire(timeout=self.pause(self._slowdown))
        except Exception as failure:
            self.failure = failure


def await_steps(actors: Iterable[Actor], steps: int, seconds: float) -> None:
    """Until each has taken that many more, or has failed."""
    goals = {actor: actor.steps + steps for actor in actors}
    for actor in goals:
        actor.hurry()

    def has_progressed() -> bool:
        return all(actor.steps >= goal or actor.failure for actor, goal in goals.items())

    wait_until("the clients go on", has_progressed, seconds, pause=0.02)
