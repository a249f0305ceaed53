"""Measures Virga, each part on a fresh server in a temporary folder, and prints Markdown tables."""

import argparse
import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import assets
import bystander
import comparison
import counts
import footprint
import growth
import live
import push
import rules
import shards
import upgrade
from measuring import require
from peers import CouchDB, PocketBase
from postgres_server import running_postgres
from suite import Suite
from virga import Virga

PARTS = ["comparison", "rules", "growth", "writes", "push", "live", "assets", "footprint", "counts", "bystander"]
CASES = {"comparison": comparison.CASES, "bystander": bystander.CASES}
DURABLE = ["--fsync=on", "--synchronous_commit=on", "--full_page_writes=on"]
# PostgreSQL's defaults are for a far smaller machine, and would force a checkpoint every few seconds of a load.
SIZES = ["--shared_buffers=1GB", "--max_wal_size=4GB"]
# The last is what docs/cluster.md asks of every server.
SETTINGS = [*DURABLE, *SIZES, "--backend_flush_after=2MB"]


def start_virga(
    name: str,
    build: Path,
    on_postgres: bool,
    stack: contextlib.ExitStack,
    more_variables: Mapping[str, str] | None = None,
    postgres_flags: Sequence[str] = (),
) -> Virga:
    """Settings in the caller's variables reach it, except for the database."""
    postgres = stack.enter_context(running_postgres(*SETTINGS, *postgres_flags)) if on_postgres else None
    variables = {**os.environ, **(more_variables or {}), "VIRGA_DATABASE_URL": postgres.url if postgres else ""}
    return Virga(name, stack.enter_context(Suite(build=build, variables=variables)), postgres)


def builds(options: argparse.Namespace) -> dict[str, Path]:
    return {"Virga": options.bin} | ({"The baseline": options.baseline} if options.baseline else {})


def databases(options: argparse.Namespace) -> list[bool]:
    """Whether each is PostgreSQL."""
    return [False, True] if options.postgres else [False]


def run_comparison(options: argparse.Namespace, folder: Path, stack: contextlib.ExitStack) -> None:
    systems: list[comparison.System] = [
        start_virga(name, build, on_postgres, stack)
        for on_postgres in databases(options)
        for name, build in builds(options).items()
    ]
    if options.pocketbase:
        systems.append(PocketBase(options.pocketbase, folder / "pocketbase", stack))
    if options.couchdb:
        systems.append(CouchDB(options.couchdb, folder / "couchdb", stack))
    cases = options.case or comparison.CASES
    comparison.run(systems, cases, options.scale, options.rounds, options.seconds, options.at_once)


def run_counts(options: argparse.Namespace, folder: Path) -> None:
    for on_postgres in databases(options):
        with contextlib.ExitStack() as stack:
            counters = []
            for number, (name, build) in enumerate(builds(options).items()):
                own = folder / f"{number}-{on_postgres}"
                virga = start_virga(name, build, on_postgres, stack, counts.preloading(own), counts.POSTGRES_FLAGS)
                counters.append(counts.Counter(virga, own))
            counts.run(counters, options.scale, options.rounds)


def run_upgrade(options: argparse.Namespace, folder: Path, stack: contextlib.ExitStack) -> None:
    postgres = stack.enter_context(running_postgres(*SETTINGS)) if options.postgres else None
    flags = ["--database-url", postgres.url] if postgres else []
    both = (options.baseline, options.bin)
    upgrade.run(lambda build: Suite(*flags, data=folder / "data", build=build), both, postgres)


def executable(name: str) -> Path:
    """Made absolute, since the program runs in a folder of its own."""
    if not (path := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not an executable")
    return Path(path).absolute()


def run(part: str, options: argparse.Namespace, stack: contextlib.ExitStack) -> None:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="virga-benchmark-")))
    if part == "comparison":
        return run_comparison(options, folder, stack)
    if part == "counts":
        return run_counts(options, folder)
    if part == "upgrade":
        return run_upgrade(options, folder, stack)
    if part == "citus-statements":
        return shards.count_statements(options.bin, options.workers, options.statements, stack)
    if part == "citus-cpu":
        return shards.measure_cpu(options.bin, options.workers, options.rounds, options.requests, stack)
    if part == "bystander":
        start = partial(start_virga, "Virga", options.bin, options.postgres)
        has_held = bystander.run(start, options.case or bystander.CASES, options.scale, options.rounds)
        return require(has_held, "a limit was missed")
    virga = start_virga("Virga", options.bin, options.postgres, stack)
    match part:
        case "rules":
            rules.run(virga, options.rounds, options.seconds)
        case "growth":
            growth.run_reads(virga, options.rounds, max(1, options.seconds // 2))
        case "writes":
            growth.run_writes(virga)
        case "push":
            push.run(virga, options.rounds, options.seconds)
        case "live":
            live.run(virga, options.rounds, options.live_queries)
        case "assets":
            assets.run(virga, folder, options.nginx, options.rounds)
        case "footprint":
            footprint.run(virga, options.minutes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="Tests/Benchmarks/run", description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        choices=[*PARTS, "upgrade", "citus-statements", "citus-cpu"],
        help="run this part alone; may be repeated",
    )
    parser.add_argument("--bin", type=Path, required=True, help="the folder of Virga's executables")
    parser.add_argument(
        "--postgres",
        action="store_true",
        help="run Virga on a new PostgreSQL; the comparison and counts keep SQLite too",
    )
    parser.add_argument("--at-once", action="store_true", help="load the compared systems together, and not in turn")
    parser.add_argument(
        "--baseline", type=Path, metavar="FOLDER", help="another build of Virga, to compare with or to upgrade from"
    )
    for peer in ("pocketbase", "couchdb", "nginx"):
        parser.add_argument(f"--{peer}", type=executable, metavar="PATH", help=f"also measure this {peer} executable")
    cases = "; ".join(f"of {part}: {', '.join(names)}" for part, names in CASES.items())
    parser.add_argument("--case", action="append", metavar="NAME", help=f"may be repeated. The cases {cases}")
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies sizes in those parts and in counts (default 1)"
    )
    parser.add_argument("--rounds", type=int, default=5, help="runs of each measure (default 5)")
    parser.add_argument("--seconds", type=int, default=5, help="the length of a run (default 5)")
    parser.add_argument("--minutes", type=int, default=5, help="the length of the mixed load (default 5)")
    parser.add_argument("--live-queries", type=int, default=10_000, help="how many are open at once (default 10,000)")
    parser.add_argument("--requests", type=int, default=1000, help="of each kind in a run on Citus (default 1,000)")
    parser.add_argument("--workers", type=int, default=2, help="how many of Citus's workers to use (default 2)")
    parser.add_argument("--statements", action="store_true", help="on Citus, print what one request of each kind sends")
    options = parser.parse_args()
    if "upgrade" in (options.only or []) and not options.baseline:
        parser.error("--only upgrade needs --baseline")
    if options.case and (len(options.only or []) != 1 or not set(options.case) <= set(CASES.get(options.only[0], []))):
        parser.error(f"--case needs one --only, and a case of that part. The cases {cases}")
    if options.scale <= 0 or options.rounds < 1:
        parser.error("--scale and --rounds must be above 0")
    for part in options.only or PARTS:
        with contextlib.ExitStack() as stack:
            run(part, options, stack)


if __name__ == "__main__":
    main()
