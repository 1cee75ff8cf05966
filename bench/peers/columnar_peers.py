#!/usr/bin/env python3
"""Times the benchmark workloads on DuckDB and Polars: columnar_peers.py DIR [WORKLOAD...].

Prints one row per run: workload, engine, best of three in seconds, checksum.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import polars as pl

ROWS = 50_000_000
NODES = 1_000_000
Job = Callable[[], int]


def connect() -> duckdb.DuckDBPyConnection:
    db = duckdb.connect()
    db.execute("""
        SET enable_progress_bar = false;
        CREATE MACRO fold(x, n) AS xor(x, x >> n);
        CREATE MACRO mix(i) AS
            fold(fold(i * 2654435761 % 4294967296, 15) * 1540483477 % 4294967296, 13)""")
    return db


def load(db: duckdb.DuckDBPyConnection, name: str, rows: int, key: str, value: str) -> pl.LazyFrame:
    """Puts the same (k, v) pairs into memory in both engines."""
    db.execute(f"CREATE TABLE {name} AS SELECT {key} AS k, {value} AS v FROM range({rows}) t(i)")
    return pl.DataFrame(db.table(name)).rechunk().lazy()


def query(db: duckdb.DuckDBPyConnection, sql: str) -> Job:
    return lambda: int(db.execute(sql).fetchall()[0][0])


def jobs(db: duckdb.DuckDBPyConnection, sql: str, frame: pl.LazyFrame) -> dict[str, Job]:
    return {
        "duckdb": query(db, sql),
        "polars": lambda: int(frame.collect(engine="in-memory").item()),
        "polars-streaming": lambda: int(frame.collect(engine="streaming").item()),
    }


def sunday(db: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, Job]:
    path = folder / "dates.txt"
    day = pl.col("d")
    frame = pl.scan_csv(path, has_header=False, schema={"d": pl.Int32})
    is_sunday = pl.date(day // 10000, day // 100 % 100, day % 100).dt.weekday() == 7
    sql = f"""SELECT count(*) FROM read_csv('{path}', header=false, columns={{'d': 'INT'}})
              WHERE dayofweek(make_date(d // 10000, d // 100 % 100, d % 100)) = 0"""
    return jobs(db, sql, frame.filter(is_sunday).select(pl.len()))


def wordcount(db: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, Job]:
    path = folder / "words.txt"
    lines = pl.scan_csv(path, has_header=False, schema={"w": pl.String})
    counts = lines.select(pl.col("w").str.split(" ")).explode("w", empty_as_null=False).group_by("w").len()
    sql = f"""SELECT count(*) + max(n) FROM (SELECT count(*) AS n FROM (
                SELECT unnest(string_split(line, ' ')) AS w
                FROM read_csv('{path}', header=false, columns={{'line': 'VARCHAR'}})) GROUP BY w)"""
    return jobs(db, sql, counts.select(pl.len() + pl.col("len").max()))


def reduce_by_key(db: duckdb.DuckDBPyConnection, keys: int) -> dict[str, Job]:
    sums = load(db, "pairs", ROWS, f"mix(i) % {keys}", "i % 1000").group_by("k").agg(pl.sum("v"))
    sql = "SELECT count(*) + max(s) FROM (SELECT sum(v) AS s FROM pairs GROUP BY k)"
    return jobs(db, sql, sums.select(pl.len() + pl.max("v")))


def group(db: duckdb.DuckDBPyConnection, _: Path) -> dict[str, Job]:
    lists = load(db, "pairs", ROWS, "mix(i) % 1000000", "i % 1000").group_by("k").agg("v")
    sql = "SELECT sum(list_max(l)) FROM (SELECT list(v) AS l FROM pairs GROUP BY k)"
    return jobs(db, sql, lists.select(pl.col("v").list.max().sum()))


def join(db: duckdb.DuckDBPyConnection, _: Path) -> dict[str, Job]:
    facts = load(db, "facts", ROWS, "mix(mix(i) % 5000000)", "i % 1000")
    dimension = load(db, "dimension", 5_000_000, "mix(i)", "i % 7")
    sql = "SELECT sum(facts.v * dimension.v) FROM facts JOIN dimension USING (k)"
    product = pl.col("v") * pl.col("v_right")
    return jobs(db, sql, facts.join(dimension, on="k").select(product.sum()))


def sort(db: duckdb.DuckDBPyConnection, _: Path) -> dict[str, Job]:
    pairs = load(db, "pairs", ROWS, "mix(i)", "i % 1000").collect()
    sql = f"SELECT k + v FROM (SELECT k, v FROM pairs ORDER BY k) OFFSET {ROWS - 1}"
    return {"duckdb": query(db, sql), "polars": lambda: sum(pairs.sort("k").row(-1))}


def pagerank(db: duckdb.DuckDBPyConnection, _: Path) -> dict[str, Job]:
    edges = load(db, "edges", 10 * NODES, f"i % {NODES}", f"mix(i) % {NODES}")

    def on_duckdb() -> int:
        db.execute(f"CREATE OR REPLACE TABLE ranks AS SELECT i AS k, 1e0 AS r FROM range({NODES}) t(i)")
        for _ in range(10):
            db.execute("""CREATE OR REPLACE TABLE ranks AS SELECT v AS k, 0.15 + 0.85 * sum(r / 10) AS r
                          FROM edges JOIN ranks USING (k) GROUP BY v""")
        return query(db, "SELECT floor(max(r) * 1e6) FROM ranks")()

    def on_polars() -> int:
        ranks = pl.DataFrame({"k": pl.int_range(NODES, eager=True)}).with_columns(r=1.0)
        for _ in range(10):
            shares = edges.join(ranks.lazy(), on="k").group_by(k=pl.col("v"))
            ranks = shares.agg(r=0.15 + 0.85 * (pl.col("r") / 10).sum()).collect(engine="streaming")
        return int(ranks.select(pl.max("r") * 1e6).item())

    return {"duckdb": on_duckdb, "polars-streaming": on_polars}


def keyed(db: duckdb.DuckDBPyConnection, operator: str, kind: str) -> dict[str, Job]:
    """String or struct keys, on DuckDB. A struct is two columns, which is its faster form there."""
    if kind == "string":
        columns, key = "printf('%08x@example.org', n) AS k", "k"
        last = "('0x' || k[:8])::BIGINT"
    else:
        columns, key = "printf('region-%02x', n >> 24) AS region, n & 16777215 AS number", "region, number"
        last = "number"
    for name, rows, number in (("pairs", 10 * NODES, f"mix(i) % {NODES}"), ("dimension", NODES, "i")):
        db.execute(f"""CREATE TABLE {name} AS SELECT {columns}, i % 1000 AS v
                       FROM (SELECT i, mix({number}) AS n FROM range({rows}) t(i))""")
    sql = {
        "reduce": f"SELECT count(*) + max(s) FROM (SELECT sum(v) AS s FROM pairs GROUP BY {key})",
        "group": f"SELECT sum(list_max(l)) FROM (SELECT list(v) AS l FROM pairs GROUP BY {key})",
        "join": f"SELECT sum(pairs.v * dimension.v) FROM pairs JOIN dimension USING ({key})",
        "distinct": f"SELECT count(*) FROM (SELECT DISTINCT {key} FROM pairs)",
        "sort": f"SELECT {last}, v FROM (SELECT * FROM pairs ORDER BY {key}) OFFSET {10 * NODES - 1}",
    }
    return {"duckdb": query(db, sql[operator])}


def keyed_workload(operator: str, kind: str) -> Callable[[duckdb.DuckDBPyConnection, Path], dict[str, Job]]:
    return lambda db, _: keyed(db, operator, kind)


WORKLOADS: dict[str, Callable[[duckdb.DuckDBPyConnection, Path], dict[str, Job]]] = {
    "sunday": sunday,
    "wordcount": wordcount,
    "reduce-few": lambda db, _: reduce_by_key(db, 1000),
    "reduce-many": lambda db, _: reduce_by_key(db, 10_000_000),
    "group": group,
    "join": join,
    "sort": sort,
    "pagerank": pagerank,
    **{
        f"{operator}-{kind}": keyed_workload(operator, kind)
        for kind in ("string", "struct")
        for operator in ("reduce", "group", "join", "distinct", "sort")
    },
}


def timed(job: Job) -> tuple[float, int]:
    start = time.perf_counter()
    checksum = job()
    return time.perf_counter() - start, checksum


if __name__ == "__main__":
    for workload in sys.argv[2:] or WORKLOADS:
        with connect() as connection:
            for engine, job in WORKLOADS[workload](connection, Path(sys.argv[1])).items():
                seconds, checksum = min(timed(job) for _ in range(3))
                print(f"{workload}\t{engine}\t{seconds:.3f}\t{checksum}", flush=True)
