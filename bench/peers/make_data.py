#!/usr/bin/env python3
"""Writes the text inputs of the benchmark workloads: make_data.py DIR [SEED]."""

import datetime
import sys
from pathlib import Path

import duckdb


def write_dates(path: Path) -> None:
    """1970-01-01 to 2017-12-30, 10,000 times over: 175,310,000 lines, 25,040,000 Sundays."""
    first = datetime.date(1970, 1, 1)
    days = "".join(f"{first + datetime.timedelta(n):%Y%m%d}\n" for n in range(17531)).encode()
    with path.open("wb") as out:
        for _ in range(10_000):
            out.write(days)


def write_words(path: Path, seed: int) -> None:
    """10 million lines of 10 words, Zipf-distributed over a million words of 2 to 17 letters."""
    db = duckdb.connect()
    db.execute(f"""
        CREATE TABLE vocabulary AS
        SELECT list(translate(substr(md5((rank + {seed})::VARCHAR), 1,
                                     (2 + floor(log2(rank) / 3) + hash(rank) % 10)::INT),
                              '0123456789', 'ghijklmnop') ORDER BY rank) AS words
        FROM range(1, 1000001) ranks(rank)""")
    word = "words[floor(pow(1e6, (hash(i * 10 + {}, {}) % 1000000007) / 1000000007))::INT]"
    line = ", ".join(word.format(position, seed) for position in range(10))
    db.execute(f"""
        COPY (SELECT concat_ws(' ', {line}) FROM range(10000000) lines(i), vocabulary)
        TO '{path}' (HEADER false, QUOTE '')""")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    write_dates(folder / "dates.txt")
    write_words(folder / "words.txt", int(sys.argv[2]) if len(sys.argv) > 2 else 0)
