"""A user whose app does what a refusal asks: it waits for `retryAfter`, and halves a batch that is past a limit."""

import json
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from virga import Virga
from whistles import batches

PATIENCE_SECONDS = 600

Item = TypeVar("Item")
Result = TypeVar("Result")


class Failed(Exception):
    """An action was not carried out."""


class Refused(Failed):
    def __init__(self, error: dict[str, Any]):
        super().__init__(f"{error['serverErrorCode']}: {error.get('reason', '')[:120]}")
        self.is_past_limit = is_past_limit(error)


def is_past_limit(error: dict[str, Any]) -> bool:
    return "LIMIT_EXCEEDED" in (error.get("serverErrorCode"), error.get("errorKind"))


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise Failed(problem)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], threads: int = 8) -> list[Result]:
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


class Patient:
    def __init__(self, virga: Virga, name: str):
        self.virga, self.credentials = virga, virga.sign_in(name)
        # The time spent on the server's replies and pauses, without that of spelling and reading JSON.
        self.waited = 0.0
        self.repeats = 0

    def call(self, path: str, body: dict[str, Any]) -> Any:
        """`path` begins with the database. Raises `Refused` if the whole request is."""
        request = self.virga.database_request(path, body, self.credentials).encoded()
        headers = {"X-Virga-Details": "true"}
        if path.endswith("records/modify"):
            headers["Idempotency-Key"] = str(uuid.uuid4())
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            start = time.monotonic()
            status, text = self.virga.send(request, headers)
            self.waited += time.monotonic() - start
            reply = json.loads(text)
            if status == 200:
                return reply
            if "retryAfter" not in reply or time.monotonic() > deadline:
                raise Refused(reply)
            self.pause(reply["retryAfter"])

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)
        self.waited += seconds
        self.repeats += 1

    def each(self, path: str, keys: tuple[str, str], items: Sequence[object], **rest: object) -> list[Any]:
        """A result for every item, in no set order. `keys` are those of the items and of the results."""
        done, deadline = [], time.monotonic() + PATIENCE_SECONDS
        pending = list(batches(items))
        while pending:
            batch = pending.pop(0)
            try:
                results = self.call(path, {keys[0]: batch} | rest)[keys[1]]
            except Refused as refusal:
                if not refusal.is_past_limit or len(batch) == 1:
                    raise
                results = [{"serverErrorCode": "LIMIT_EXCEEDED"}] * len(batch)
            failed = [item for item, result in zip(batch, results, strict=True) if "serverErrorCode" in result]
            done += [result for result in results if "serverErrorCode" not in result]
            if not failed:
                continue
            errors = [result for result in results if "serverErrorCode" in result]
            cause = next((error for error in errors if error["serverErrorCode"] != "ATOMIC_ERROR"), errors[0])
            if is_past_limit(cause) and len(batch) > 1:
                pending[:0] = batches(failed, (len(batch) + 1) // 2)
                self.repeats += 1
            elif "retryAfter" in cause and time.monotonic() < deadline:
                self.pause(cause["retryAfter"])
                pending.insert(0, failed)
            else:
                raise Refused(cause)
        return done

    def modify(self, database: str, operations: Sequence[object], **rest: object) -> list[Any]:
        return self.each(f"{database}/records/modify", ("operations", "records"), operations, desiredKeys=[], **rest)

    def lookup(self, database: str, names: Sequence[str], **rest: object) -> list[Any]:
        records = [{"recordName": name} for name in names]
        return self.each(f"{database}/records/lookup", ("records", "records"), records, **rest)

    def subscribe(self, operations: Sequence[object]) -> str:
        """Returns the path of a new device's event stream."""
        events = self.virga.new_event_stream(self.credentials)
        self.each("public/subscriptions/modify", ("operations", "subscriptions"), operations)
        return events

    def finds(self, database: str, name: str, **rest: object) -> bool:
        try:
            return bool(self.lookup(database, [name], desiredKeys=[], **rest))
        except Refused as refusal:
            if not str(refusal).startswith(("NOT_FOUND", "ZONE_NOT_FOUND", "ACCESS_DENIED")):
                raise
            return False
