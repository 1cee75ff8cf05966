#!/usr/bin/env python3
"""Times Tindra beside its peers, checks that their answers agree, and prints a Markdown table.

Every engine's program is run as PROGRAM DATA WORKLOAD and prints tab-separated rows of
workload, engine, seconds and checksum. To add a workload, teach it to tindra-bench and to the
programs in peers/, and give it a line in WORKLOADS.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PEERS = Path(__file__).resolve().parent / "peers"
COLUMNAR = (sys.executable, str(PEERS / "columnar_peers.py"))
SPARK = ("bash", str(PEERS / "spark_peer.sh"))

# Shown for scale, but not engines that a goal is measured against.
BASELINES = {"getline"}

Command = tuple[str, ...]


@dataclass(frozen=True)
class Workload:
    goal: int
    """How many times as fast as the fastest peer Tindra should be."""
    peers: tuple[Command, ...] = (COLUMNAR,)
    reads_files: bool = False
    runs_on_spark: bool = True


WORKLOADS = {
    "sunday": Workload(goal=8, reads_files=True),
    "wordcount": Workload(goal=3, reads_files=True),
    "reduce-few": Workload(goal=2),
    "reduce-many": Workload(goal=5),
    "group": Workload(goal=4),
    "join": Workload(goal=4),
    "sort": Workload(goal=4),
    "pagerank": Workload(goal=3),
    "tiny-jobs": Workload(goal=100, peers=(SPARK,)),
    **{
        f"{operator}-{key}": Workload(goal=2, runs_on_spark=False)
        for key in ("string", "struct")
        for operator in ("reduce", "group", "join", "distinct", "sort")
    },
}


@dataclass(frozen=True)
class Result:
    seconds: float
    checksum: int


Results = dict[str, Result]
"""One workload's results, by engine."""


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def output_of(*command: str) -> str:
    try:
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


def make_data(folder: Path) -> None:
    if all((folder / name).exists() for name in ("dates.txt", "words.txt")):
        return
    log(f"Writing 2.6 GB of input to {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    # Files are moved in whole, so that an interrupted run leaves no short one behind.
    with tempfile.TemporaryDirectory(dir=folder) as staging:
        output_of(sys.executable, str(PEERS / "make_data.py"), staging)
        for file in Path(staging).iterdir():
            file.replace(folder / file.name)


def measure(program: Command, data: Path, workload: str) -> Results:
    results = {}
    for line in output_of(*program, str(data), workload).splitlines():
        log(line)
        match line.split("\t"):
            case [name, engine, seconds, checksum] if name == workload:
                results[engine] = Result(float(seconds), int(checksum))
    if not results:
        sys.exit(f"{program[-1]} printed no result for {workload}")
    return results


def checksums_agree(results: Results) -> bool:
    return len({result.checksum for result in results.values()}) == 1


def verdict(results: Results, goal: int) -> list[str]:
    """The cells for the ratio to the fastest peer, the goal, and whether it is met."""
    peers = results.keys() - BASELINES - {"tindra"}
    fastest = min(sorted(peers), key=lambda engine: results[engine].seconds)
    ours = results["tindra"].seconds
    ratio = results[fastest].seconds / ours if ours else math.inf
    met = "yes" if ratio >= goal else "no"
    return [f"{ratio:.2f}× {fastest}", f"{goal}×", met if checksums_agree(results) else "wrong checksum"]


def markdown(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = ([cell.ljust(width) for cell, width in zip(row, widths, strict=True)] for row in rows)
    rule = ["-" * width for width in widths]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def table(measured: dict[str, Results]) -> str:
    engines = list(dict.fromkeys(engine for results in measured.values() for engine in results))
    rows = [["Workload", *(f"{engine} (s)" for engine in engines), "Ratio to fastest peer", "Goal", "Met"]]
    for name, results in measured.items():
        seconds = [f"{results[engine].seconds:.4g}" if engine in results else "" for engine in engines]
        rows.append([name, *seconds, *verdict(results, WORKLOADS[name].goal)])
    return markdown(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times Tindra beside DuckDB, Polars and Spark.")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help="default: all that Tindra has")
    parser.add_argument("--spark", action="store_true", help="run Spark on every workload (slow)")
    parser.add_argument("--tindra", required=True, metavar="PROGRAM", help="the tindra-bench to run")
    parser.add_argument("--data", required=True, type=Path, metavar="FOLDER", help="where inputs are kept")
    args = parser.parse_intermixed_args()

    available = output_of(args.tindra, "--list").split()
    names = args.workloads or available
    for name in names:
        if name not in available:
            parser.error(f"unknown workload '{name}'; there are: {', '.join(available)}")
        if name not in WORKLOADS:
            parser.error(f"workload '{name}' has no line in WORKLOADS")
    if any(WORKLOADS[name].reads_files for name in names):
        make_data(args.data)

    measured: dict[str, Results] = {}
    for name in names:
        programs = [(args.tindra,), *WORKLOADS[name].peers]
        if args.spark and WORKLOADS[name].runs_on_spark and SPARK not in programs:
            programs.append(SPARK)
        measured[name] = {}
        for program in programs:
            measured[name] |= measure(program, args.data, name)

    print(table(measured))
    if wrong := [name for name, results in measured.items() if not checksums_agree(results)]:
        sys.exit(f"The engines' checksums differ for: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
