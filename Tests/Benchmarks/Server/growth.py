"""How costs change with ten times the data."""

import random
import time
from collections.abc import Sequence
from typing import Any

from measuring import Load, Request, print_table, require
from processes import wait_until
from virga import Virga, create, where
from whistles import GENRES, Whistle, batches, whistles

SIZES = (100_000, 1_000_000)
ZONE = "Growth"
RARE_WORDS = [f"rare{number}" for number in range(100)]
SCHEMA = b"""DEFINE SCHEMA RECORD TYPE Whistles (
    genre STRING QUERYABLE, comments STRING, title STRING SEARCHABLE, rating INT64, place LOCATION QUERYABLE
    // virga: INDEX (genre, rating)
);"""


def somewhere(source: random.Random) -> dict[str, float]:
    return {"latitude": source.uniform(35, 60), "longitude": source.uniform(-10, 30)}


def store(virga: Virga, data: Sequence[Whistle], start: int) -> None:
    """Each rare word is in 20 titles, however many records there are."""
    source = random.Random(start)

    def operation(number: int, whistle: Whistle) -> object:
        title = (
            RARE_WORDS[number // 50 % 100] if number < SIZES[0] and number % 50 == 0 else whistle.comments.split()[0]
        )
        values = {"title": title, "rating": source.randrange(1_000_000), "place": somewhere(source)}
        return create("Whistles", whistle.name, genre=whistle.genre, comments=whistle.comments, **values)

    virga.apply(([operation(*each) for each in batch] for batch in batches(list(enumerate(data, start)))), ZONE)


def deep_page(virga: Virga, genre: str, size: int) -> Request:
    """Nine tenths of the way through the genre."""
    marker = None
    virga.prepare(virga.newest(genre, ZONE))
    for _ in range(size // len(GENRES) * 9 // 10 // 1000):
        page = virga.newest(genre, ZONE, resultsLimit=1000, desiredKeys=[], continuationMarker=marker)
        marker = virga.call(page)["continuationMarker"]
    return virga.newest(genre, ZONE, continuationMarker=marker)


def workloads(virga: Virga, data: Sequence[Whistle], token: str) -> dict[str, tuple[int, list[Request]]]:
    """Each with the number of records that every reply must hold."""
    source = random.Random(3)

    def query(limit: int, **parts: Any) -> Request:
        return virga.request(
            "records/query", {"query": {"recordType": "Whistles"} | parts, "resultsLimit": limit}, ZONE
        )

    def nearby(centre: object) -> Request:
        near = [where("place", "NEAR", centre)[0] | {"distance": 200_000}]
        return query(20, filterBy=near, sortBy=[{"fieldName": "place", "relativeLocation": {"value": centre}}])

    names = [{"records": [{"recordName": each.name}]} for each in source.sample(data, SIZES[0])]
    by_rating = [{"fieldName": "rating", "ascending": False}]
    return {
        "Lookup": (1, [virga.request("records/lookup", name, ZONE) for name in names]),
        "One genre, newest 50": (50, [virga.newest(genre, ZONE) for genre in GENRES]),
        "The same, a deep page": (50, [deep_page(virga, genre, len(data)) for genre in GENRES[:3]]),
        "One genre, by rating": (
            50,
            [query(50, filterBy=where("genre", "EQUALS", each), sortBy=by_rating) for each in GENRES],
        ),
        "A rare word": (20, [query(50, filterBy=where("title", "CONTAINS_ALL_TOKENS", word)) for word in RARE_WORDS]),
        "The nearest 20": (20, [nearby(somewhere(source)) for _ in range(2000)]),
        "50 changes": (50, [virga.request("records/changes", {"syncToken": token, "resultsLimit": 50}, ZONE)]),
    }


def run_reads(virga: Virga, rounds: int, seconds: int) -> None:
    virga.administer("PUT", "schema", SCHEMA)
    virga.create_zone(ZONE)
    data = whistles(SIZES[1], seed=1)
    costs: dict[str, list[float]] = {}
    for start, size in zip((0, *SIZES), SIZES, strict=False):
        store(virga, data[start : size - 1000], start)
        token = virga.call(virga.request("zones/lookup", {"zones": [{"zoneName": ZONE}]}, ZONE))["zones"][0][
            "syncToken"
        ]
        store(virga, data[size - 1000 : size], size - 1000)
        for title, (count, requests) in workloads(virga, data[:size], token).items():
            virga.prepare(requests[0])
            require(all(len(virga.call(each)["records"]) == count for each in requests[:50]), f"wrong answer: {title}")
            costs.setdefault(title, []).append(
                Load.median([virga.load(requests, seconds) for _ in range(rounds)]).cpu_us
            )
    rows = [
        [title, f"{small:,.0f}", f"{large:,.0f}", f"{large / small:.2f}"] for title, (small, large) in costs.items()
    ]
    print_table("CPU µs a request, in one custom zone", [["Work", *(f"{size:,}" for size in SIZES), "Ratio"], *rows])


def cascade_seconds(virga: Virga, children: int, zone: str | None) -> float:
    parent = f"parent-{children}"
    link = {"recordName": parent, "action": "DELETE_SELF"}
    virga.apply([[create("Albums", parent)]], zone)
    virga.apply(batches([create("Suggestions", None, owner=link) for _ in range(children)]), zone)
    query = {"recordType": "Suggestions", "filterBy": where("owner", "EQUALS", link)}
    remaining = virga.request("records/query", {"query": query, "resultsLimit": 1}, zone)
    virga.prepare(remaining)
    require(virga.call(remaining)["records"], "the children are missing")
    virga.settle()
    start = time.perf_counter()
    virga.apply([[{"operationType": "forceDelete", "record": {"recordName": parent}}]], zone)
    wait_until("the children are gone", lambda: not virga.call(remaining)["records"], pause=0.005)
    return time.perf_counter() - start


def run_writes(virga: Virga) -> None:
    virga.create_zone(ZONE)
    rows: list[list[object]] = [["Work", "Smaller", "Ten times that", "Ratio"]]
    for title, zone in (("default zone", None), ("custom zone", ZONE)):
        small, large = (cascade_seconds(virga, children, zone) for children in (10_000, 100_000))
        rows.append([f"Cascade of 10,000 in a {title}, s", f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"])
    data = whistles(SIZES[1], seed=1)
    first, rest = virga.store(data[: SIZES[0]]), virga.store(data[SIZES[0] :])
    rates = SIZES[0] / first, SIZES[1] / (first + rest)
    rows.append(
        [
            "Loading 100,000 in batches of 1,000, records/s",
            *(f"{rate:,.0f}" for rate in rates),
            f"{rates[1] / rates[0]:.2f}",
        ]
    )
    print_table("Writes", rows)
