"""Many subscriptions that the saved records do not match, and what they add to the cost of a save."""

import statistics
from collections.abc import Callable, Sequence

from measuring import Request, alternate, print_table
from patient import Patient, in_parallel
from virga import Virga, create, subscribe, where
from whistles import batches

LIMIT = 2
THRESHOLD = 1_000_000

Form = Callable[[int], list[dict[str, object]]]
FORMS: dict[str, Form] = {
    "ranges": lambda number: where("priority", "GREATER_THAN", THRESHOLD + number),
    "terms": lambda number: where("status", "EQUALS", "open") + where("assignee", "EQUALS", f"person-{number}"),
}


def unwanted_task(name: str | None, number: int) -> object:
    return create("Tasks", name, priority=number, status="open", assignee=f"outsider-{number}")


def wanted_task(name: str) -> object:
    """Of either form, the first subscription matches it and no other does."""
    return create("Tasks", name, priority=THRESHOLD + 1, status="open", assignee="person-0")


def add_subscribers(virga: Virga, form: Form, count: int) -> str:
    """Each user has a device and 1,000 subscriptions. Returns the event stream of the first."""

    def add(numbers: Sequence[int]) -> str:
        user = Patient(virga, f"subscriber-{numbers[0]}")
        return user.subscribe([subscribe("Tasks", form(number)) for number in numbers])

    virga.apply([[unwanted_task(None, 0)]])
    return in_parallel(add, batches(range(count)), threads=3)[0]


def saves(virga: Virga, count: int) -> list[Request]:
    return [virga.request("records/modify", {"operations": [unwanted_task(None, number)]}) for number in range(count)]


def cpu_of_one_client(virga: Virga, count: int) -> float:
    virga.settle()
    before = virga.cpu_seconds()
    for request in saves(virga, count):
        virga.check(request)
    virga.settle()
    return (virga.cpu_seconds() - before) / count * 1e6


def run(start: Callable[[], Virga], scale: float, rounds: int) -> bool:
    """Returns whether the limit held. Each form has a server of its own, and so has the save without any."""
    count = max(1, round(100_000 * scale))
    servers = [start() for _ in range(len(FORMS) + 1)]
    servers[0].apply([[unwanted_task(None, 0)]])
    for virga, form in zip(servers[1:], FORMS.values(), strict=True):
        add_subscribers(virga, form, count)
    measures: dict[str, Callable[[Virga], float]] = {
        "1": lambda virga: cpu_of_one_client(virga, max(50, round(300 * min(1, scale)))),
        "32": lambda virga: virga.load(saves(virga, 10_000), seconds=1).cpu_us,
    }
    rows: list[list[object]] = [["Clients", "No subscriptions", *(f"{form.title()}; ratio" for form in FORMS)]]
    worst = 0.0
    for clients, measure in measures.items():
        none, *others = map(statistics.median, alternate(servers, measure, rounds))
        rows.append([clients, f"{none:,.0f}", *(f"{cost:,.0f}; {cost / none:.2f}" for cost in others)])
        worst = max(worst, max(others) / none)
        # A second of saves at full speed would then leave minutes of matching behind.
        if worst > 5 * LIMIT:
            break
    verdict = "held" if worst <= LIMIT else "MISSED"
    print_table(f"CPU µs a save, with {count:,} subscriptions that do not match; the limit of {LIMIT}x {verdict}", rows)
    return worst <= LIMIT
