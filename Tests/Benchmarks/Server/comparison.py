"""Lookups, queries and saves of several shapes, on each system in turn."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from measuring import Load, Request, alternate, print_table, require
from orders import MOST_TOTAL, RANGE, Order, orders
from peers import CouchDB, PocketBase
from virga import Virga
from whistles import GENRES, Whistle, whistles

System = Virga | PocketBase | CouchDB
ZONE = "Own"
# Saves come last, so that the reads see exactly the loaded data.
TITLES = {
    "lookup": "Look up a random record",
    "query": "One genre of 11, newest 50",
    "wide-lookup": "Look up a record of 20 fields",
    "range": "A sorted range, 50 records of 20 fields",
    "save": "Save one record",
    "wide-save": "Save a record of 20 fields",
    "zone-save": "Save one record in a custom zone",
}
CASES = list(TITLES)


@dataclass(frozen=True)
class Data:
    whistles: list[Whistle]
    orders: list[Order]


def load_whistles(system: System, data: Sequence[Whistle]) -> None:
    system.store(data)
    if isinstance(system, Virga):
        system.prepare(system.newest(GENRES[0]))
        system.create_zone(ZONE)
        system.check(system.save(data[0], ZONE))
        system.prepare(system.newest(GENRES[0], ZONE))
    for whistle in random.Random(1).sample(data, 200):
        require(system.read(system.call(system.lookup(whistle.name))) == [whistle], f"{system.name}: wrong lookup")
    for genre in GENRES:
        # Records of one batch can share a creation time, so the newest 50 are known only to within the last batch.
        recent = {whistle for whistle in data[-1000:] if whistle.genre == genre}
        page = set(system.read(system.call(system.newest(genre))))
        require(len(page) == 50 and page <= recent, f"{system.name}: wrong page of {genre}")
    name = system.saved_name(system.call(system.save(data[0])))
    saved = system.read(system.call(system.lookup(name)))
    require(saved == [Whistle(name, data[0].genre, data[0].comments)], f"{system.name}: wrong save")


def load_orders(system: Virga | PocketBase, data: Sequence[Order]) -> None:
    system.store_orders(data)
    if isinstance(system, Virga):
        system.prepare(system.order_range(0))
    for order in data[:20]:
        found = system.read_orders(system.call(system.order_lookup(order.name)))
        require(found == [order], f"{system.name}: wrong order")
    page = [order.values["total"] for order in system.read_orders(system.call(system.order_range(RANGE)))]
    totals = sorted(order.values["total"] for order in data if RANGE <= order.values["total"] < 2 * RANGE)
    require(page == totals[:50], f"{system.name}: wrong range")
    [saved] = system.read_orders(system.call(system.order_save(data[0])))
    require(saved.values == data[0].values, f"{system.name}: wrong save of an order")


def requests_of(case: str, system: System, stored: Data, fresh: Data) -> list[Request]:
    """Empty if the system has no such work."""
    source = random.Random(2)
    match case, system:
        case "lookup", _:
            return [system.lookup(each.name) for each in source.sample(stored.whistles, len(stored.whistles))]
        case "query", _:
            return [system.newest(genre) for genre in GENRES]
        case "save", _:
            return [system.save(each) for each in fresh.whistles]
        case "zone-save", Virga() as virga:
            return [virga.save(each, ZONE) for each in fresh.whistles]
        case "wide-lookup", Virga() | PocketBase() as wide:
            return [wide.order_lookup(each.name) for each in source.sample(stored.orders, len(stored.orders))]
        case "range", Virga() | PocketBase() as wide:
            return [wide.order_range(source.randrange(MOST_TOTAL - RANGE)) for _ in range(2000)]
        case "wide-save", Virga() | PocketBase() as wide:
            return [wide.order_save(each) for each in fresh.orders]
    return []


def together(loads: Sequence[Callable[[], Load]], rounds: int) -> list[list[Load]]:
    """Two builds that are loaded at once meet the same drift of the machine, so a small difference shows."""
    with ThreadPoolExecutor(len(loads)) as threads:
        runs = [list(threads.map(lambda load: load(), loads)) for _ in range(rounds)]
    return [list(own) for own in zip(*runs, strict=True)]


def ratio(own: list[Load] | None, other: list[Load] | None) -> str:
    """Of the median rates, and in brackets the lowest and highest of one round."""
    if not own or not other:
        return ""
    each = [first.rate / second.rate for first, second in zip(own, other, strict=True)]
    return f"{Load.median(own).rate / Load.median(other).rate:.2f} ({min(each):.2f} to {max(each):.2f})"


def pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """The systems whose ratio is worth printing."""
    wanted = [("Virga", other) for other in ("PocketBase", "CouchDB", "The baseline")]
    wanted += [("Virga on PostgreSQL", other) for other in ("Virga", "The baseline on PostgreSQL")]
    return [pair for pair in wanted if set(pair) <= set(names)]


def run(
    systems: Sequence[System], cases: Sequence[str], scale: float, rounds: int, seconds: int, is_at_once: bool
) -> None:
    # Whole batches, since the check of a query knows the last.
    count = 1000 * max(1, round(100 * scale))
    order_count = max(1000, count // 5) if {"wide-lookup", "range", "wide-save"} & set(cases) else 0
    stored, fresh = (Data(whistles(count, seed), orders(order_count, seed)) for seed in (1, 2))
    for system in systems:
        load_whistles(system, stored.whistles)
        if stored.orders and not isinstance(system, CouchDB):
            load_orders(system, stored.orders)
    compared = pairs([system.name for system in systems])
    rows: list[list[object]] = [["Work", "System", "Requests/s", "p99 ms", "CPU µs each", "PSS MiB"]]
    ratios: list[list[object]] = [["Work", *(f"{own} / {other}" for own, other in compared)]]
    for case in (case for case in CASES if case in cases):
        work = {system: requests for system in systems if (requests := requests_of(case, system, stored, fresh))}
        loads: list[Callable[[], Load]] = [partial(system.load, own, seconds) for system, own in work.items()]
        runs = together(loads, rounds) if is_at_once else alternate(loads, lambda load: load(), rounds)
        for system, load in zip(work, map(Load.median, runs), strict=True):
            figures = [f"{load.rate:,.0f}", f"{load.p99_ms:.1f}", f"{load.cpu_us:,.0f}", f"{system.memory_mib():.0f}"]
            rows.append([TITLES[case] if system is systems[0] else "", system.name, *figures])
        named = {system.name: own for system, own in zip(work, runs, strict=True)}
        ratios.append([TITLES[case], *(ratio(named.get(own), named.get(other)) for own, other in compared)])
    print_table(f"{count:,} whistles and {order_count:,} orders; medians of {rounds} runs of {seconds} s", rows)
    if compared:
        print_table("Ratios of the median rates, with the lowest and highest of one round", ratios)
