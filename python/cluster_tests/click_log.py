"""A made-up click log, and the histories that plain Python finds in it."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

KEPT = 50


def write_log(folder, shards, rows):
    """Users span the shards, some pass KEPT clicks, times tie, and some items come only once."""
    draw = np.random.default_rng(1)
    folder.mkdir()
    for shard in range(shards):
        columns = {
            "user": draw.zipf(1.3, rows) % 500,
            "item": [f"café {n}" for n in draw.zipf(1.4, rows)],
            "time": draw.integers(0, 300, rows),
        }
        pq.write_table(pa.table(columns), folder / f"{shard}.parquet")


def expected(folder):
    clicks = pq.read_table(folder).to_pylist()
    counts = Counter(click["item"] for click in clicks)
    common = sorted(item for item in counts if counts[item] > 1)
    words = ["<pad>", "<unk>", *sorted(common, key=counts.get, reverse=True)]
    ids = {word: id for id, word in enumerate(words)}

    by_user = defaultdict(list)
    for click in clicks:
        by_user[click["user"]].append((click["time"], ids.get(click["item"], 1)))
    histories = []
    for user, history in sorted(by_user.items()):
        items = [id for _, id in sorted(history)[-KEPT:]]
        padded = [0] * (KEPT - len(items)) + items
        histories.append({"user": user, "items": padded, "length": len(items)})
    return words, histories
