"""FILE OUT_DIR, as scripts/histories.lua."""

import bisect
import heapq
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from bench.jobs.python.ratings import numbered, read_log

KEPT, BATCH_SIZE, ROW_LENGTH = 50, 32, 256


def best_fit(lengths: Any, longest_first: Any) -> tuple[Any, int]:
    """Gives each sequence's first cell, and the number of rows."""
    starts, rows = np.empty(len(lengths), np.int64), 0
    rooms: list[int] = []
    rows_with: dict[int, list[int]] = defaultdict(list)
    for sequence, length in zip(
        longest_first.tolist(), lengths[longest_first].tolist(), strict=True
    ):
        place = bisect.bisect_left(rooms, length)
        if place == len(rooms):
            row, room, rows = rows, ROW_LENGTH, rows + 1
        else:
            room = rooms[place]
            row = heapq.heappop(rows_with[room])
            if not rows_with[room]:
                del rooms[place]
        starts[sequence] = (row + 1) * ROW_LENGTH - room
        if not rows_with[room - length]:
            bisect.insort(rooms, room - length)
        heapq.heappush(rows_with[room - length], row)
    return starts, rows


def pack(padded: Any, mask: Any, lengths: Any, longest_first: Any) -> dict[str, Any]:
    starts, rows = best_fit(lengths, longest_first)
    users, columns = mask.nonzero()
    positions = columns - (KEPT - lengths)[users]
    fields = {"values": (padded[mask], 0), "sequence_ids": (users, -1), "positions": (positions, 0)}
    packed = {}
    for name, (steps, fill) in fields.items():
        packed[name] = np.full((rows, ROW_LENGTH), fill, steps.dtype)
        packed[name].reshape(-1)[starts[users] + positions] = steps
    return packed


def bucket(padded: Any, mask: Any, lengths: Any, longest_first: Any) -> dict[str, Any]:
    batches: dict[str, Any] = {}
    start = 0
    while start < len(lengths):
        width, n = lengths[longest_first[start]], len(batches) // 3
        users = longest_first[start : start + BATCH_SIZE * KEPT // width]
        batches[f"items_{n}"], batches[f"mask_{n}"] = padded[users, -width:], mask[users, -width:]
        batches[f"users_{n}"] = users
        start += len(users)
    return batches


def main(file: str, out: str) -> None:
    log = read_log(file, ["timestamp"])
    (users, user_ids), (items, item_ids) = numbered(log["userId"]), numbered(log["movieId"])
    times = np.from_dlpack(log["timestamp"].chunk(0))
    order = np.argsort(user_ids.astype(np.int64) << 32 | times, kind="stable")
    counts = np.bincount(user_ids)
    lengths, back = np.minimum(counts, KEPT), np.arange(-KEPT, 0)
    mask = back >= -lengths[:, None]
    padded = (item_ids[order[counts.cumsum()[:, None] + back]] + 1) * mask
    longest_first = np.argsort(-lengths, kind="stable")
    batches = bucket(padded, mask, lengths, longest_first)
    packed = pack(padded, mask, lengths, longest_first)

    folder = Path(out)
    folder.mkdir(exist_ok=True)
    (folder / "items.txt").write_text("\n".join(["", *items, ""]))
    (folder / "users.txt").write_text("\n".join([*users, ""]))
    np.savez(folder / "batches.npz", **batches)
    np.savez(folder / "packed.npz", **packed)

    steps, firsts = lengths.sum(), np.arange(0, len(users), BATCH_SIZE)
    plain = np.maximum.reduceat(lengths, firsts) @ np.diff(firsts, append=len(users))
    masks = [batch.size for name, batch in batches.items() if name.startswith("mask")]
    print(f"log       {len(times)} rows, {len(users)} users, {len(items)} items")
    print(f"kept      {steps} steps, the last {KEPT} of each user, on cpu")
    for name, cells, shape in [
        ("plain", plain, f"batches of {BATCH_SIZE} users"),
        ("bucketed", sum(masks), f"{len(masks)} batches of at most {BATCH_SIZE * KEPT} steps"),
        ("packed", packed["values"].size, f"{len(packed['values'])} rows of {ROW_LENGTH}"),
    ]:
        print(f"{name:9} {100 * (1 - steps / cells):5.2f}% padding, in {shape}")


if __name__ == "__main__":
    main(*sys.argv[1:])
