"""csv and jsonl beside pandas. A csv file has 10 million entries."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.files.case import Case, Route

Columns = dict[str, list[str]]


def ratings(rows: int) -> Columns:
    random = np.random.default_rng(0)
    columns = {
        "user": np.sort(random.integers(0, 160_000, rows)),
        "item": random.integers(0, 200_000, rows),
        "x": random.integers(1, 11, rows) / 2,
        "time": random.integers(800_000_000, 1_600_000_000, rows),
    }
    return {name: list(map(str, values.tolist())) for name, values in columns.items()}


def floats(rows: int) -> Columns:
    random = np.random.default_rng(0)
    return {name: list(map(repr, random.normal(size=rows).tolist())) for name in "xabcdefghi"}


def texts(rows: int) -> Columns:
    columns = ratings(rows)
    columns["user"] = [f"user{user}" for user in columns["user"]]
    columns["item"] = [f'"Item {item}, The"' for item in columns["item"]]
    return columns


def csv_of(make: Callable[[int], Columns], rows: int) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        columns = make(rows)
        with path.open("w") as file:
            print(*columns, sep=",", file=file)
            file.writelines(",".join(row) + "\n" for row in zip(*columns.values(), strict=True))

    return write


def write_jsonl(path: Path) -> None:
    with path.open("w") as file:
        for row in zip(*ratings(250_000).values(), strict=True):
            file.write('{{"user":"u{}","item":{},"x":{},"time":{}}}\n'.format(*row))


LUA_SUM = """local function sum(x)
  local total = 0
  for _, value in x:each() do total = total + value end
  return total
end"""
PANDAS = "import pandas"
LOAD = Route("T.load(path)", LUA_SUM, "sum(result.x)")
READ_CSV = {"pandas": Route("pandas.read_csv(path)", PANDAS, "result.x.sum()")}
READ_JSON = {"pandas": Route("pandas.read_json(path, lines=True)", PANDAS, "result.x.sum()")}
COUNT_CHUNKS = """local function count()
  local rows = 0
  for chunk in T.chunks(path, { rows = 100000 }) do rows = rows + #chunk.x end
  return rows
end"""
CHUNKS = Route("count()", COUNT_CHUNKS, "result")
READ_CHUNKS = {
    "pandas": Route("sum(map(len, pandas.read_csv(path, chunksize=100_000)))", PANDAS, "result")
}
SAVE = Route("T.save(out, table)", "local table = T.load(path)")
TO_CSV = {
    "pandas": Route("table.to_csv(out, index=False)", f"{PANDAS}; table = pandas.read_csv(path)")
}

write_ratings = csv_of(ratings, 2_500_000)

CASES = [
    Case("csv-ratings", "ratings.csv", write_ratings, LOAD, READ_CSV),
    Case("csv-floats", "floats.csv", csv_of(floats, 1_000_000), LOAD, READ_CSV),
    Case("csv-quoted-text", "texts.csv", csv_of(texts, 2_500_000), LOAD, READ_CSV),
    Case("csv-chunks", "ratings.csv", write_ratings, CHUNKS, READ_CHUNKS),
    Case("csv-save", "ratings.csv", write_ratings, SAVE, TO_CSV),
    Case("jsonl-ratings", "ratings.jsonl", write_jsonl, LOAD, READ_JSON),
]
