"""What predicts a speed-up on Citus: what each request sends to which nodes, and the CPU that each node spends on it.

It needs a cluster on this machine, in VIRGA_CITUS_URL. It counts time spent, and not rates, so the nodes may share
their cores.
"""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from citus import CITUS_URL, Database, Node, home_of
from homes import KINDS, User, lookup, populate
from measuring import Request, print_table, process_tree_seconds, read_proc, require
from postgres_relay import OPTIONS, Relay, Transaction, relaying
from processes import wait_until
from suite import Suite
from virga import CONTAINER, Virga

CLIENTS = 4
# For how long a gateway remembers credentials.
REMEMBERED_SECONDS = 2


def new_database(workers: int, stack: ExitStack) -> Database:
    require(CITUS_URL, "this part needs VIRGA_CITUS_URL")
    return Database(stack).install(workers) if workers else Database(stack)


def count_statements(build: Path, workers: int, prints_them: bool, stack: ExitStack) -> None:
    database = new_database(workers, stack)
    relay = stack.enter_context(relaying(database.coordinator.address))
    url = database.url_through("127.0.0.1", relay.port) + OPTIONS
    virga = Virga("Virga", stack.enter_context(Suite("--database-url", url, build=build)), None)
    users = populate(virga)
    tenants = f"SELECT id FROM virga_records.tenants WHERE container = '{CONTAINER}' AND environment = 'development'"
    tenant = int(database.coordinator.run(tenants))
    traces: dict[str, list[Transaction]] = {kind: [] for kind in KINDS}
    checks: list[Transaction] = []
    for kind, make in KINDS.items():
        for user in users:
            traces[kind].append(total := Transaction())
            for each in transactions_of(make(virga, user), virga, relay, user, tenant):
                if any("FROM sessions" in statement for statement in each.statements):
                    checks.append(each)
                else:
                    total.add(each)
    rows: list[list[object]] = [
        ["Request", "Statements", "Round trips to the coordinator", "To workers", "On one worker", "In two phases"]
    ]
    for kind, own in (traces | {"Check credentials": checks}).items():
        require(own and all(each.commands for each in own), f"Citus reported no command for: {kind}")
        numbers = zip(*((len(each.statements), each.round_trips, len(each.commands)) for each in own), strict=True)
        shares = zip(*((len(dict(each.commands)) == 1, each.has_two_phases) for each in own), strict=True)
        means = [f"{statistics.mean(column):.1f}" for column in numbers]
        rows.append([kind, *means, *(f"{statistics.mean(column):.0%}" for column in shares)])
        if prints_them:
            lines = [*own[-1].statements, *(f"{node}: {sql}" for node, sql in own[-1].commands)]
            print(f"\n{kind}", *("  " + " ".join(line.split())[:200] for line in lines), sep="\n")
    print_table(f"For each request, with {workers} workers; means over {len(users)} users", rows)


def transactions_of(request: Request, virga: Virga, relay: Relay, user: User, tenant: int) -> list[Transaction]:
    """Those that began within the request, and named its user's home, or else the public one if it goes there."""
    homes = [home_of(user.record_name, tenant), *([tenant << 32] if "/public/" in request.path else [])]
    relay.transactions.clear()
    start = time.monotonic()
    virga.check(request)
    end = time.monotonic()
    # A read does not wait for its COMMIT.
    time.sleep(0.02)
    within = [each for each in list(relay.transactions) if start <= each.began <= end]
    return [each for each in within if any(home.to_bytes(8) in each.values for home in homes)]


def measure_cpu(build: Path, workers: int, rounds: int, requests: int, stack: ExitStack) -> None:
    """With no workers, the database is on the coordinator's server, without the extension."""
    database = new_database(workers, stack)
    suite = stack.enter_context(Suite("--database-url", database.url, build=build))
    virga = Virga("Virga", suite, None)
    users = populate(virga)
    roots = [suite.process.child.pid, *map(postmaster, database.nodes)]

    def spent_on(work: Callable[[], None]) -> tuple[list[float], float]:
        """The CPU seconds of each of the roots, with the making of notifications, and the seconds that passed."""
        before, start = [process_tree_seconds([root]) for root in roots], time.monotonic()
        work()
        wait_until("the outbox is empty", lambda: not database.coordinator.count("virga_records.outbox"), pause=1)
        after = [process_tree_seconds([root]) for root in roots]
        return [late - early for early, late in zip(before, after, strict=True)], time.monotonic() - start

    def cost(work: Callable[[], None], count: int) -> list[float]:
        spent, seconds = spent_on(work)
        return [(own - rate * seconds) / count * 1e6 for own, rate in zip(spent, idle_rates, strict=True)]

    def send_unknown() -> None:
        for _ in range(2):
            time.sleep(REMEMBERED_SECONDS)
            send(virga, [lookup(virga, user) for user in users])

    def row(title: str, runs: list[list[float]]) -> list[object]:
        own, coordinator, *each = (max(0, round(statistics.median(run), -1)) for run in zip(*runs, strict=True))
        return [title, f"{own:,.0f}", f"{coordinator:,.0f}", f"{sum(each):,.0f}", " / ".join(f"{n:,.0f}" for n in each)]

    spent_on(lambda: None)
    idle, idle_seconds = spent_on(lambda: time.sleep(10))
    idle_rates = [seconds / idle_seconds for seconds in idle]
    rows: list[list[object]] = [["Request", "Virga", "Coordinator", "All workers", "Each worker"]]
    for kind, make in KINDS.items():
        # Each user's requests come together, so that their credentials are checked once.
        load = [make(virga, users[number * len(users) // requests]).encoded() for number in range(requests)]
        send(virga, load[:: requests // len(users) or 1])
        rows.append(row(kind, [cost(partial(send, virga, load), requests) for _ in range(rounds)]))
    rows.append(row("Check credentials, and look up", [cost(send_unknown, 2 * len(users)) for _ in range(rounds)]))
    rows.append(row("An idle second", [[rate * 1e6 for rate in idle_rates]]))
    title = f"CPU µs each, beyond the idle cost, with {workers} workers; medians of {rounds} runs of {requests:,}"
    print_table(title, rows)


def postmaster(node: Node) -> int:
    return int(read_proc(node.checkpointer(), "stat").rpartition(")")[2].split()[1])


def send(virga: Virga, requests: list[Request]) -> None:
    def send_share(number: int) -> None:
        for request in requests[number * len(requests) // CLIENTS : (number + 1) * len(requests) // CLIENTS]:
            virga.check(request)

    with ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(send_share, range(CLIENTS)))
