"""FILE, as scripts/retrieve.lua."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from bench.jobs.python.ratings import numbered, read_log

TOP, FEATURES, ROUNDS, ROUNDING = 10, 64, 2, 1e-6
BEAMS = (10, 20, 50, 100, 200, 400)
POWER_STEPS, MEANS_STEPS = 4, 3
QUERIES_AT_ONCE = 128
# Scoring a whole layer with BLAS beats a gather, up to this many nodes for each one wanted.
DENSE_UP_TO = 16


def halve(slots: Any, vectors: Any, random: Any) -> Any:
    """Splits each row of items, in which -1 is none, into two of like size by 2-means."""
    real = slots >= 0
    counts = real.sum(1, keepdims=True)
    rows = vectors[slots] * real[..., None]
    rows -= rows.sum(1, keepdims=True) / counts[..., None].astype(np.float32)
    rows *= real[..., None]
    heights = random.standard_normal(slots.shape, np.float32)
    for step in range(POWER_STEPS + MEANS_STEPS):
        if step >= POWER_STEPS:  # about the centre, one half's sum points along the means
            rising = np.sort(np.where(real, heights, np.inf))
            heights = (heights >= np.take_along_axis(rising, counts // 2, 1)).astype(np.float32)
        axes = (heights[:, None] @ rows)[:, 0]
        axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-30
        heights = (rows @ axes[..., None])[..., 0]
    slots = np.take_along_axis(slots, np.where(real, heights, np.inf).argsort(), 1)
    firsts, columns = (counts + 1) // 2, np.arange((slots.shape[1] + 1) // 2)
    seconds = np.take_along_axis(slots, np.minimum(firsts + columns, slots.shape[1] - 1), 1)
    halves = [
        np.where(columns < firsts, slots[:, : len(columns)], -1),
        np.where(firsts + columns < counts, seconds, -1),
    ]
    return np.stack(halves, 1).reshape(-1, len(columns))


class Index:
    """A full binary tree, as the mean vectors of each layer. A leaf with no item scores NaN."""

    def __init__(self, vectors: Any, random: Any) -> None:
        slots, self.layers = np.arange(len(vectors))[None], []
        while slots.shape[1] > 1:
            slots = halve(slots, vectors, random)
            real = (slots >= 0).astype(np.float32)
            with np.errstate(invalid="ignore"):
                self.layers.append((real[:, None] @ vectors[slots])[:, 0] / real.sum(1)[:, None])
        self.items = slots[:, 0]

    def search(self, beam: int, queries: Any) -> Any:
        nodes = np.zeros((len(queries), 1), np.int64)
        for layer in self.layers:
            nodes = np.concatenate([2 * nodes, 2 * nodes + 1], 1)
            kept = TOP if layer is self.layers[-1] else beam
            if nodes.shape[1] <= kept:
                continue
            if len(layer) <= DENSE_UP_TO * nodes.shape[1]:
                scores = np.take_along_axis(queries @ layer.T, nodes, 1)
            else:
                scores = (layer.take(nodes, axis=0) @ queries[..., None])[..., 0]
            nodes = np.take_along_axis(nodes, best_of(scores, kept), 1)
        return self.items[nodes]


def best_of(scores: Any, count: int) -> Any:
    return np.argpartition(-scores, count - 1)[:, :count]


def timed(search: Callable[[Any], Any], queries: Any) -> tuple[Any, float]:
    start, cuts = time.perf_counter(), range(QUERIES_AT_ONCE, len(queries), QUERIES_AT_ONCE)
    found = np.concatenate([search(part) for part in np.split(queries, cuts)])
    return found, 1e3 * (time.perf_counter() - start)


def main(file: str) -> None:
    log, random = read_log(file, []), np.random.default_rng(0)
    ends = numbered(log["userId"])[1], numbered(log["movieId"])[1]
    rated = csr_array((np.ones(len(log), np.float32), ends))
    rated.data[:] = 1
    (users, items), user_degrees = rated.shape, rated.sum(1)[:, None]
    normalised = (rated * user_degrees**-0.5 * rated.sum(0) ** -0.5).tocsr()
    vectors = random.standard_normal((items, FEATURES), np.float32)
    for _ in range(ROUNDS):
        vectors = normalised.T @ (normalised @ vectors)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    queries = rated @ vectors / user_degrees

    def scores_of(found: Any) -> Any:
        return (vectors[found] @ queries[..., None])[..., 0]

    start = time.perf_counter()
    index = Index(vectors, random)
    print(f"{rated.nnz} ratings, {users} users, {items} items on cpu")
    print(f"index of {2 * items - 1} nodes built in {1e3 * (time.perf_counter() - start):.1f} ms")
    best, milliseconds = timed(lambda part: best_of(part @ vectors.T, TOP), queries)
    last_of_best = scores_of(best).min(1, keepdims=True) - ROUNDING
    print(f"{'search':12} {f'recall@{TOP}':>9} {'ms':>10}")
    print(f"{'brute force':12} {1:9.4f} {milliseconds:10.2f}")
    for beam in BEAMS:
        found, milliseconds = timed(partial(index.search, beam), queries)
        recall = np.mean(scores_of(found) >= last_of_best)
        print(f"{f'beam {beam}':12} {recall:9.4f} {milliseconds:10.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
