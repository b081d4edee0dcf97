"""Python's side of pandas_spec.lua: `write` tables into a folder, or `check` their copies there."""

import csv
import decimal
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

WORDS = ["plain", "a, b", 'say "hi"', "two\nlines", " padded ", "日本語🌳", "x;y\tz"]
DIALECTS = {
    "commas.csv": {},
    "quoted.csv": {"quoting": csv.QUOTE_ALL, "lineterminator": "\r\n", "encoding": "utf-8-sig"},
    "german.csv": {"sep": ";", "decimal": ",", "quoting": csv.QUOTE_NONNUMERIC},
    "tabs.tsv": {"sep": "\t", "quoting": csv.QUOTE_NONNUMERIC},
}
ROWS = 5000


def frame():
    random = np.random.default_rng(0)
    reals = random.integers(0, 2**64, ROWS, np.uint64).view(np.float64)
    return pd.DataFrame(
        {
            "id": random.integers(-(2**63), 2**63, ROWS),
            "x": np.where(np.isfinite(reals) & (np.arange(ROWS) % 9 > 0), reals, np.nan),
            "word": [WORDS[i % len(WORDS)].strip() for i in range(ROWS)],
        }
    )


def records():
    for row, (key, x, _) in enumerate(frame().itertuples(index=False)):
        word, ids = WORDS[row % len(WORDS)], list(range(row % 4))
        yield {"id": key, "x": None if np.isnan(x) else x, "word": word, "ids": ids}


def numerals():
    """Texts that are hard to round: at, just under and just over the ties between doubles."""
    decimal.getcontext().prec = 1200
    random = np.random.default_rng(1)
    values = [*frame().x.dropna()[:600], *(2.0**n for n in range(-1074, 1023, 7))]
    for value in values:
        tie = (decimal.Decimal(value) + decimal.Decimal(np.nextafter(value, 0))) / 2
        yield from (f"{near:e}" for near in (tie, tie.next_minus(), tie.next_plus()))
        yield from (repr(value), f"{tie:.18e}")
    for digits in range(1, 20):
        yield from (f"{x:.{digits}f}" for x in random.normal(size=200) * 100)


def write(folder):
    for name, dialect in DIALECTS.items():
        frame().to_csv(folder / name, index=False, **dialect)
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in records()))
    (folder / "numerals.csv").write_text("x\n" + "\n".join(numerals()))


def check(folder):
    for name in DIALECTS:
        separator = "\t" if name.endswith(".tsv") else ","
        found = pd.read_csv(folder / f"copy-{name}", sep=separator)
        pd.testing.assert_frame_equal(found, frame(), check_exact=True)
    with open(folder / "copy-rows.jsonl", encoding="utf-8") as file:
        assert [json.loads(line) for line in file] == list(records())
    copies = (folder / "copy-numerals.csv").read_text().split()[1:]
    for numeral, copy in zip(numerals(), copies, strict=True):
        assert copy == repr(float(numeral)), (numeral, copy)


{"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
print("done")
