"""What one container's large action does to another container, and to the memory of the server."""

import contextlib
import http.client
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import large_actions
import subscribers
from large_actions import Action
from measuring import print_table, proc_mib, process_tree, read_proc
from patient import Failed, Patient, Refused
from virga import Virga
from watcher import Waits, watching

CASES = [*large_actions.CASES, "unmatched"]
SAVE_SECONDS, NOTIFICATION_SECONDS, MEMORY_MIB = 0.25, 1, 400
# One quiet second proves nothing, since work that waits for the disk spends no CPU.
QUIET_SPANS = (1, 1, 1)
HEADING = ["Action", "Its reply, s", "All its work, s", "Worst save, ms", "Worst notification, ms"]
HEADING += ["Peak RSS, MiB", "Peak heap, MiB", "Outcome"]


@dataclass
class Peaks:
    """Each is in MiB, with the name of its process."""

    resident: tuple[float, str] = (0, "")
    #: Without mapped files and shared memory. Only this one covers PostgreSQL, whose processes all map its buffers.
    heap: tuple[float, str] = (0, "")
    ended: list[str] = field(default_factory=list)


@dataclass
class Outcome:
    reply_seconds: float = 0
    work_seconds: float = 0
    remarks: list[str] = field(default_factory=list)
    misses: list[str] = field(default_factory=list)


def name_of(pid: int) -> str:
    return read_proc(pid, "comm").strip().replace("virga-subscript", "subscriptions").removeprefix("virga-")


@contextlib.contextmanager
def memory_peaks(virga: Virga) -> Iterator[Peaks]:
    peaks, is_over = Peaks(), threading.Event()
    services = {pid: name_of(pid) for pid in process_tree([virga.process.child.pid])}
    for pid in services:
        # This resets the kernel's high-water mark, which misses no peak between two samples.
        Path(f"/proc/{pid}/clear_refs").write_text("5")

    def sample() -> None:
        peaks.resident = max(peaks.resident, *((proc_mib(pid, "status", "VmHWM"), services[pid]) for pid in services))
        size, pid = max((proc_mib(pid, "status", "RssAnon"), pid) for pid in virga.process_ids())
        peaks.heap = max(peaks.heap, (size, name_of(pid)))

    def keep_sampling() -> None:
        while not is_over.wait(0.1):
            sample()

    thread = threading.Thread(target=keep_sampling)
    thread.start()
    try:
        yield peaks
    finally:
        is_over.set()
        thread.join()
    sample()
    peaks.ended = [name for pid, name in services.items() if not proc_mib(pid, "status", "VmRSS")]


def carry_out(action: Action, ann: Patient, may_pass_limits: bool) -> Outcome:
    """Its work has ended once the outcome shows, and the server spends about what it did on the bystander alone."""
    outcome, quiet = Outcome(), 1.5 * ann.virga.busy_cores(seconds=1) + 0.03
    ann.waited, ann.repeats, start = 0, 0, time.monotonic()
    try:
        try:
            action.perform()
        finally:
            outcome.reply_seconds = ann.waited
            outcome.remarks += [f"waited or split {ann.repeats} times"] if ann.repeats else []
        action.confirm()
        ann.virga.settle(quiet, QUIET_SPANS)
        start += sum(QUIET_SPANS)
    except (Failed, OSError, http.client.HTTPException) as error:
        is_fair = may_pass_limits and isinstance(error, Refused) and error.is_past_limit
        (outcome.remarks if is_fair else outcome.misses).append(f"not carried out ({error})")
    outcome.work_seconds = time.monotonic() - start
    return outcome


def misses(waits: Waits, peaks: Peaks) -> list[str]:
    found = {
        "save": waits.save > SAVE_SECONDS,
        "notification": waits.notification > NOTIFICATION_SECONDS,
        "memory": max(peaks.resident[0], peaks.heap[0]) > MEMORY_MIB,
        f"{waits.refused} of {waits.saves} saves refused": waits.refused,
        f"{waits.unheard} notifications never came": waits.unheard,
        f"{' and '.join(peaks.ended)} ended": peaks.ended,
    }
    return [name for name, is_missed in found.items() if is_missed]


def measure(case: str, virga: Virga, scale: float) -> tuple[list[str], bool]:
    """The case's row, and whether the limits held."""
    start = time.monotonic()
    virga.administer("PUT", "schema", large_actions.SCHEMA.encode())
    ann = Patient(virga, "ann")
    action = large_actions.CASES[case](ann, scale)
    virga.settle(spans=QUIET_SPANS)
    # Otherwise the kernel may write out the set-up's pages during the action, which delays every sync on the disk.
    os.sync()
    print(f"{case}: set up in {time.monotonic() - start:.0f} s", file=sys.stderr)
    with memory_peaks(virga) as peaks, watching(virga.in_container("iCloud.org.example.Bystander")) as waits:
        outcome = carry_out(action, ann, may_pass_limits=scale > 1)
    missed = outcome.misses + misses(waits, peaks)
    row = [action.title, f"{outcome.reply_seconds:.2f}", f"{outcome.work_seconds:.1f}"]
    row += [f"{seconds * 1000:,.0f}" for seconds in (waits.save, waits.notification)]
    row += [f"{size:,.0f}, {name}" for size, name in (peaks.resident, peaks.heap)]
    row.append("; ".join(["MISSED: " + ", ".join(missed) if missed else "Held", *outcome.remarks]))
    print(f"{case}:", " | ".join(row[1:]), file=sys.stderr)
    return row, not missed


def run(start: Callable[[contextlib.ExitStack], Virga], cases: Sequence[str], scale: float, rounds: int) -> bool:
    """Returns whether every limit held."""
    rows, has_held = [], True
    for case in cases:
        if case in large_actions.CASES:
            with contextlib.ExitStack() as stack:
                row, is_within = measure(case, start(stack), scale)
            rows.append(row)
            has_held &= is_within
    if rows:
        limits = (
            f"{SAVE_SECONDS * 1000:.0f} ms for a save, {NOTIFICATION_SECONDS} s for a notification, {MEMORY_MIB} MiB"
        )
        print_table(f"Another container, during each action; the limits are {limits}", [HEADING, *rows])
    if "unmatched" in cases:
        with contextlib.ExitStack() as stack:
            has_held &= subscribers.run(partial(start, stack), scale, rounds)
    return has_held
