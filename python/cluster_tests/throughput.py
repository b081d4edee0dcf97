"""Measures the CPU time of each stage of the clicks example, on two nodes of one CPU each.

tools/isolate python python/cluster_tests/throughput.py
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import cluster
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import ray

CLICKS, USERS, ITEMS, PARTITIONS, REPEATS = 16_000_000, 400_000, 100_000, 16, 3


def write_log(folder, names):
    draw, rows = np.random.default_rng(1), CLICKS // PARTITIONS
    for shard in range(PARTITIONS):
        columns = {
            "user": draw.integers(0, USERS, rows),
            "item": names.take(draw.zipf(1.1, rows) % ITEMS),
            "time": draw.integers(1_700_000_000, 1_730_000_000, rows),
        }
        pq.write_table(pa.table(columns), folder / f"{shard}.parquet")


def cluster_time():
    """The CPU seconds of all the processes in this namespace, with their ended children's."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        ticks += sum(map(int, stat.read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def measure(name, stage, clock=cluster_time):
    """Prints the median of some runs after a first, and gives the stage's result."""
    result, seconds = stage(), []
    for _ in range(REPEATS):
        start = clock()
        stage()
        seconds.append(clock() - start)
    middle, span = statistics.median(seconds), f"{min(seconds):.2f} to {max(seconds):.2f}"
    print(f"{name:<18} {middle:5.2f} s ({span}), {CLICKS / middle / 1e6:.1f} M clicks a second")
    return result


def main(folder):
    from clicks import SPECIALS, to_histories

    names = pa.array([f"item-{n:06}" for n in range(ITEMS)])
    words = pa.concat_arrays([pa.array(SPECIALS), names])
    write_log(folder, names)

    log = measure("read", lambda: ray.data.read_parquet(str(folder)).materialize())
    by_user = measure("shuffle", lambda: log.repartition(PARTITIONS, keys=["user"]).materialize())
    histories = measure(
        "map_batches",
        lambda: by_user.map_batches(
            to_histories, fn_args=[words], batch_format="pyarrow"
        ).materialize(),
    )
    measure("write", lambda: histories.write_parquet(tempfile.mkdtemp(dir=folder)))

    blocks = list(by_user.iter_batches(batch_size=None, batch_format="pyarrow"))
    measure("the calls alone", lambda: [to_histories(b, words) for b in blocks], time.thread_time)
    print(f"{by_user.size_bytes() / CLICKS:.0f} bytes a click, in {len(blocks)} blocks")


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    sys.path += [str(cluster.PYTHON_FOLDER), str(cluster.PYTHON_FOLDER / "examples")]
    with cluster.running_ray(two_nodes=True), tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
