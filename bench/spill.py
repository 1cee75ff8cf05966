#!/usr/bin/env python3
"""Times wide operators on ten times a budget of 256 MB, beside DuckDB under the same limit.

Each runs once in a new process, on that input and on a tenth of it. Prints a Markdown table.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from compare import log, markdown

BUDGET_MB = 256
ROWS = 28_000_000  # of about 96 bytes each
OPERATORS = ("sort", "reduce", "group", "join", "distinct")
ELEMENTS = ("string", "struct")


def make_input(path: Path, rows: int) -> None:
    """Lines of a key that two rows have on average, a number, and 72 hexadecimal digits."""
    if path.exists():
        return
    log(f"Writing {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".tmp")
    db = duckdb.connect()
    db.execute("SET enable_progress_bar = false")
    db.execute(
        f"""COPY (SELECT md5((hash(i) % {rows // 2})::VARCHAR)[:18], i % 1000,
                         sha256(i::VARCHAR) || md5(i::VARCHAR)[:8] FROM range({rows}) t(i))
            TO $path (FORMAT csv, HEADER false)""",
        {"path": str(unfinished)},
    )
    unfinished.replace(path)


def on_tindra(program: str, path: Path, operator: str, element: str) -> tuple[float, float, int]:
    """Seconds, peak resident megabytes and checksum."""
    start = time.perf_counter()
    command = ["time", "--format=%M", program, str(path), operator, element]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != os.EX_OK:
        sys.exit(done.stderr)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, int(done.stdout)


def on_duckdb(path: Path, operator: str, element: str) -> tuple[float, int] | None:
    """Seconds and checksum, or None if it runs out of memory."""
    columns, key, value = {
        "string": ("k, t", "k", "t"),
        "struct": ("k[:12] AS name, ('0x' || k[13:])::BIGINT AS number, n, t", "name, number", "n, t"),
    }[element]
    most = "max(t) AS t" if element == "string" else "max(t) AS t, arg_max(n, t) AS n"
    sql = {
        # The offset keeps the optimizer from dropping the sort.
        "sort": f"SELECT sum(ascii(t)) FROM (SELECT * FROM pairs ORDER BY {key} OFFSET 0)",
        "reduce": f"SELECT sum(ascii(t)) FROM (SELECT {most} FROM pairs GROUP BY {key})",
        "group": f"""SELECT sum(ascii(list_max(l))) FROM (SELECT list(t) AS l FROM pairs GROUP BY {key})""",
        "join": f"""SELECT sum((a.t < b.t)::INT) FROM pairs a
                    JOIN (SELECT * FROM pairs WHERE t[-1] < '4') b USING ({key})""",
        "distinct": f"SELECT count(*) FROM (SELECT DISTINCT {key}, {value} FROM pairs)",
    }[operator]
    with tempfile.TemporaryDirectory() as spills:
        settings = {"memory_limit": f"{BUDGET_MB}MiB", "temp_directory": spills}
        with duckdb.connect(config={**settings, "preserve_insertion_order": False}) as db:
            db.execute("SET enable_progress_bar = false")
            types = {"k": "VARCHAR", "n": "BIGINT", "t": "VARCHAR"}
            # With its default buffers, the CSV reader alone exceeds the limit.
            lines = db.read_csv(
                str(path), header=False, columns=types, buffer_size=1 << 20, max_line_size=1000
            )
            lines.select(columns).create_view("pairs")
            start = time.perf_counter()
            try:
                checksum = int(db.execute(sql).fetchall()[0][0])
            except duckdb.OutOfMemoryException:
                return None
            return time.perf_counter() - start, checksum


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="operators and elements; default: all")
    parser.add_argument("--tindra", required=True, metavar="PROGRAM", help="the spill-bench to run")
    parser.add_argument("--data", required=True, type=Path, metavar="FOLDER", help="where inputs are kept")
    args = parser.parse_intermixed_args()
    if unknown := set(args.words) - {*OPERATORS, *ELEMENTS}:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    whole, tenth = args.data / "orders.csv", args.data / "orders-tenth.csv"
    make_input(whole, ROWS)
    make_input(tenth, ROWS // 10)

    rows = [["Operator", "Element", "Tindra (s)", "Peak (MB)", "Growth from a tenth", "DuckDB (s)", "Ratio"]]
    for element in [name for name in ELEMENTS if name in args.words] or ELEMENTS:
        for operator in [name for name in OPERATORS if name in args.words] or OPERATORS:
            small, _, _ = on_tindra(args.tindra, tenth, operator, element)
            seconds, peak, checksum = on_tindra(args.tindra, whole, operator, element)
            peer = on_duckdb(whole, operator, element)
            if peer and peer[1] != checksum:
                sys.exit(f"{operator} on {element}: Tindra gives {checksum} and DuckDB {peer[1]}")
            versus = [f"{peer[0]:.1f}", f"{peer[0] / seconds:.1f}×"] if peer else ["out of memory", ""]
            rows.append(
                [operator, element, f"{seconds:.1f}", f"{peak:.0f}", f"{seconds / small:.1f}×", *versus]
            )
            log("\t".join(rows[-1]))
    print(markdown(rows))


if __name__ == "__main__":
    main()
