"""Ordinary actions at a size that could hold up a whole server. Each function sets one up, and returns it."""

import base64
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from patient import PATIENCE_SECONDS, Patient, expect, in_parallel
from processes import wait_until
from subscribers import FORMS, Form, add_subscribers, unwanted_task, wanted_task
from virga import create, subscribe, where
from watcher import notified_names
from whistles import batches

ZONE = {"zoneName": "Large"}
MIB = 1 << 20
# Records of the large zone are 100 KiB each, so these come to 764 MiB.
LARGE_ZONE = 7824
SCHEMA = """DEFINE SCHEMA CREATE ROLE Staff;
RECORD TYPE Lists (title STRING);
RECORD TYPE Items (list REFERENCE QUERYABLE, text STRING);
RECORD TYPE Memos (text STRING, GRANT READ TO Staff, GRANT CREATE TO "_icloud");
RECORD TYPE Declared (vector LIST<DOUBLE> QUERYABLE, GRANT READ TO "_world", GRANT CREATE TO "_icloud");"""


@dataclass(frozen=True)
class Action:
    title: str
    perform: Callable[[], object]
    #: Waits until the outcome shows, and raises `Failed` or `TimeoutError` if it is wrong.
    confirm: Callable[[], object]


def scaled(size: int, scale: float) -> int:
    return max(2, round(size * scale))


def noise(length: int) -> str:
    """Text that a database cannot compress by much."""
    return base64.b64encode(random.Random(length).randbytes(length)).decode()[:length]


def eventually(what: str, is_done: Callable[[], bool]) -> None:
    wait_until(what, is_done, PATIENCE_SECONDS)


def expect_notifications(user: Patient, events: str, names: set[str]) -> None:
    missing = set(names)
    for name in notified_names(f"{user.virga.host}:{user.virga.port}", events, PATIENCE_SECONDS):
        expect(name in names, f"a notification of {name} was sent")
        missing.discard(name)
        if not missing:
            break
    expect(not missing, f"{len(missing):,} notifications are missing")


def fill_zone(ann: Patient, count: int, length: int, link: str | None) -> dict[str, Any]:
    """Saves `root`, and items that name it by a `reference` or as their `parent`. Returns the zone's full ID."""
    creation = {"operationType": "create", "zone": {"zoneID": ZONE}}
    [zone] = ann.each("private/zones/modify", ("operations", "zones"), [creation])
    ann.modify("private", [create("Lists", "root", title="Everything")], zoneID=ZONE)
    values: dict[str, object] = {"text": noise(length)}
    if link == "reference":
        values["list"] = {"recordName": "root", "action": "DELETE_SELF"}

    def save(numbers: Sequence[int]) -> None:
        operations: list[Any] = [create("Items", f"item-{number:07}", **values) for number in numbers]
        for operation in operations if link == "parent" else []:
            operation["record"]["parent"] = {"recordName": "root"}
        ann.modify("private", operations, zoneID=ZONE)

    in_parallel(save, batches(range(count), max(1, min(1000, 4 * MIB // length))), threads=2)
    return dict(zone["zoneID"])


def share(ann: Patient, has_root: bool) -> Any:
    place = {"forRecord": {"recordName": "root"}} if has_root else {"recordName": "cloudkit.zoneshare"}
    record = {"recordType": "cloudkit.share", "publicPermission": "READ_WRITE"} | place
    operations = [{"operationType": "create", "record": record}]
    return ann.each("private/records/modify", ("operations", "records"), operations, zoneID=ZONE)[0]


def accept(user: Patient, saved_share: Any) -> None:
    user.each("public/records/accept", ("shortGUIDs", "results"), [{"value": saved_share["shortGUID"]}])


def delete(ann: Patient, name: str) -> None:
    ann.modify("private", [{"operationType": "forceDelete", "record": {"recordName": name}}], zoneID=ZONE)


def unsharing(ann: Patient, scale: float) -> Action:
    count = scaled(10_000, scale)
    zone, last = fill_zone(ann, count, 50, "parent"), f"item-{count - 1:07}"
    saved = share(ann, has_root=True)
    participants = in_parallel(partial(Patient, ann.virga), [f"guest-{number}" for number in range(99)])
    for user in participants:
        accept(user, saved)
    eventually("all have joined", lambda: all(user.finds("shared", last, zoneID=zone) for user in participants))

    def confirm() -> None:
        expect(not any(user.finds("shared", last, zoneID=zone) for user in participants), "a participant still reads")
        expect(ann.finds("private", last, zoneID=ZONE), "the owner has lost a record")

    title = f"Deleting a share of {count:,} records with 99 participants"
    return Action(title, lambda: delete(ann, saved["recordName"]), confirm)


def cascade(size: int, length: int, ann: Patient, scale: float) -> Action:
    count = scaled(size, scale)
    fill_zone(ann, count, length, "reference")
    remaining = {"zoneID": ZONE, "query": {"recordType": "Items"}, "resultsLimit": 1, "desiredKeys": []}

    def is_empty() -> bool:
        page = ann.call("private/records/query", remaining)
        return not page["records"] and "continuationMarker" not in page

    def confirm() -> None:
        eventually("the items are gone", is_empty)
        expect(not ann.finds("private", f"item-{count - 1:07}", zoneID=ZONE), "an item is still there")
        if (store := ann.virga.record_store) and count * length > 256 * MIB:
            eventually("the file has shrunk", lambda: store.stat().st_size < count * length / 4)

    expect(not is_empty(), "the items are missing")
    title = f"A cascade of {count:,} records and {count * length / MIB:,.0f} MiB in a custom zone"
    return Action(title, lambda: delete(ann, "root"), confirm)


def sharing(has_root: bool, ann: Patient, scale: float) -> Action:
    count = scaled(LARGE_ZONE, scale)
    zone, bob = fill_zone(ann, count, 100 << 10, "parent" if has_root else None), Patient(ann.virga, "bob")
    feed: dict[str, object] = {"zoneID": zone, "desiredKeys": []}
    seen: set[str] = set()

    def perform() -> None:
        accept(bob, share(ann, has_root))
        ann.waited += bob.waited

    def has_everything() -> bool:
        [page] = bob.each("shared/changes/zone", ("zones", "zones"), [feed])
        feed["syncToken"] = page["syncToken"]
        seen.update(record["recordName"] for record in page["records"] if record.get("recordType") == "Items")
        return len(seen) == count

    title = f"Sharing {'a root with' if has_root else 'a zone of'} {count * 100 / 1024:,.0f} MiB, and joining it"
    return Action(title, perform, lambda: eventually("the participant has every record", has_everything))


def lists(record_type: str, ann: Patient, scale: float) -> Action:
    count, source = scaled(1000, scale), random.Random(1)
    # Six digits each keep a batch of 1,000 within the limit on a body.
    vectors = [[round(source.uniform(1, 999), 3) for _ in range(1536)] for _ in range(min(count, 1000))]
    operations = [create(record_type, f"list-{number}", vector=vectors[number % 1000]) for number in range(count)]

    def confirm() -> None:
        [last] = ann.lookup("public", [f"list-{count - 1}"])
        expect(last["fields"]["vector"]["value"] == vectors[(count - 1) % 1000], "the last list differs")

    title = f"Saving {count:,} lists of 1,536 numbers in a {record_type.lower()} field"
    return Action(title, lambda: ann.modify("public", operations), confirm)


def first_search(ann: Patient, scale: float) -> Action:
    count, source = scaled(500, scale), random.Random(1)
    vocabulary = [f"w{number}" for number in range(50_000)]
    wanted = {f"article-{number}" for number in (0, count - 1)}
    for numbers in batches(range(count), 100):
        texts = {f"article-{number}": " ".join(source.choices(vocabulary, k=4000)) for number in numbers}
        ann.modify(
            "public", [create("Articles", name, body=texts[name] + " needle" * (name in wanted)) for name in texts]
        )
    query = {"recordType": "Articles", "filterBy": where("body", "CONTAINS_ALL_TOKENS", "needle")}

    def search() -> None:
        found = ann.call("public/records/query", {"query": query, "desiredKeys": []})["records"]
        expect({record["recordName"] for record in found} == wanted, "the search found the wrong articles")

    def confirm() -> None:
        ann.virga.wait_for_indexes()
        search()

    return Action(f"The first search of {count:,} articles of 4,000 words", search, confirm)


def many_subscriptions(name: str, form: Form, ann: Patient, scale: float) -> Action:
    count, saves = scaled(20_000, scale), scaled(1000, min(1, scale))
    events = add_subscribers(ann.virga, form, count)
    operations = [*(unwanted_task(f"task-{number}", number) for number in range(saves - 1)), wanted_task("wanted")]
    return Action(
        f"A batch of {saves:,} under {count:,} subscriptions to {name}",
        lambda: ann.modify("public", operations),
        lambda: expect_notifications(ann, events, {"wanted"}),
    )


def large_role(ann: Patient, scale: float) -> Action:
    members, saves = scaled(10_000, scale), scaled(1000, min(1, scale))

    def enrol(number: int) -> None:
        ann.virga.sign_in(f"member-{number}")
        ann.virga.administer("PUT", f"users/member-{number}/roles/Staff")

    in_parallel(enrol, range(members), threads=16)
    listeners = [Patient(ann.virga, f"member-{number}") for number in (0, members - 1)]
    streams = [user.subscribe([subscribe("Memos")]) for user in listeners]
    names = [f"memo-{number}" for number in range(saves)]

    def confirm() -> None:
        for events in streams:
            expect_notifications(ann, events, set(names))

    return Action(
        f"{saves:,} saves that a role of {members:,} members may read",
        lambda: ann.modify("public", [create("Memos", name, text="For staff") for name in names]),
        confirm,
    )


def largest_lookup(ann: Patient, scale: float) -> Action:
    """Both a record and a lookup are then just within their limits, so a larger scale adds nothing."""
    count, length = scaled(64, min(1, scale)), 4 * MIB - 4096
    fill_zone(ann, count, length, None)
    found: list[Any] = []

    def confirm() -> None:
        text = noise(length)
        expect([record["fields"]["text"]["value"] == text for record in found] == [True] * count, "wrong records")

    names = [f"item-{number:07}" for number in range(count)]
    return Action(
        f"A lookup of {4 * count} MiB", lambda: found.extend(ann.lookup("private", names, zoneID=ZONE)), confirm
    )


CASES: dict[str, Callable[[Patient, float], Action]] = {
    "unshare": unsharing,
    "cascade": partial(cascade, 100_000, 50),
    "lists-learnt": partial(lists, "Learnt"),
    "lists-declared": partial(lists, "Declared"),
    "search": first_search,
    **{name: partial(many_subscriptions, name, form) for name, form in FORMS.items()},
    "large-share": partial(sharing, False),
    "large-root": partial(sharing, True),
    "large-cascade": partial(cascade, LARGE_ZONE, 100 << 10),
    "role": large_role,
    "lookup": largest_lookup,
}
