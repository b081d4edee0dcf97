"""Turns Parquet shards of a click log into padded histories, in one process or on Ray Data.

The log has the columns user, item (text) and time (a number). OUT gets vocabulary.parquet, whose
row numbers are the ids, and the folder histories.
"""

import argparse
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import tensorops

COLUMNS = ["user", "item", "time"]
SPECIALS = ["<pad>", "<unk>"]
MIN_CLICKS = 2

to_histories = tensorops.Transform(Path(__file__).with_name("clicks.lua"), output="arrow")


def freeze_vocabulary(items: pa.ChunkedArray, counts: pa.ChunkedArray, out: Path) -> pa.Array:
    """Numbers the items once for the whole log, from the most clicked down, and saves them."""
    pairs = zip(items.to_pylist(), counts.to_pylist(), strict=True)
    ranked = sorted((-n, item) for item, n in pairs if n >= MIN_CLICKS and item not in SPECIALS)
    words = pa.array(SPECIALS + [item for _, item in ranked])
    pq.write_table(pa.table({"item": words}), out / "vocabulary.parquet")
    return words


def in_one_process(log: Path, out: Path) -> None:
    clicks = pq.read_table(log, columns=COLUMNS)
    counts = clicks.group_by("item").aggregate([([], "count_all")])
    words = freeze_vocabulary(counts["item"], counts["count_all"], out)
    pq.write_to_dataset(to_histories(clicks, words), out / "histories")


def on_ray(log: Path, out: Path, partitions: int) -> None:
    import ray.data

    clicks = ray.data.read_parquet(str(log)).select_columns(COLUMNS)
    counted = clicks.groupby("item", num_partitions=partitions).count()
    counts = pa.concat_tables(counted.iter_batches(batch_size=None, batch_format="pyarrow"))
    words = freeze_vocabulary(counts["item"], counts["count()"], out)

    # Each partition is one block, and without a batch size a call gets a whole block.
    by_user = clicks.repartition(partitions, keys=["user"])
    histories = by_user.map_batches(
        to_histories, fn_args=[words], batch_format="pyarrow", batch_size=None
    )
    histories.write_parquet(str(out / "histories"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, metavar="LOG", help="a folder of Parquet files")
    parser.add_argument("out", type=Path, metavar="OUT", help="a new folder")
    parser.add_argument("--ray", action="store_true", help="run on the cluster at RAY_ADDRESS")
    parser.add_argument("--partitions", type=int, default=16, help="of the users, on Ray")
    arguments = parser.parse_args()

    log, out = arguments.log.resolve(), arguments.out.resolve()
    if not log.exists():
        parser.error(f"{log} does not exist")
    # Histories would be added to those already there.
    if out.exists() and any(out.iterdir()):
        parser.error(f"{out} is not empty")
    out.mkdir(parents=True, exist_ok=True)
    if arguments.ray:
        on_ray(log, out, arguments.partitions)
    else:
        in_one_process(log, out)


if __name__ == "__main__":
    main()
