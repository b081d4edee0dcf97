"""FILE, an edge list, as scripts/pagerank.lua."""

import sys

import numpy as np
from scipy.sparse import csr_array

TOP, DAMPING, TOLERANCE = 10, 0.85, 1e-10


def main(file: str) -> None:
    edges = np.loadtxt(file, np.int32)
    is_used = np.bincount(edges.ravel()) > 0
    ids, ends = np.flatnonzero(is_used), (is_used.cumsum(dtype=np.int32) - 1)[edges]
    sources, targets, count = ends[:, 0], ends[:, 1], len(ids)
    weights = DAMPING / np.bincount(sources)[sources]
    shares = csr_array((weights, (targets, sources)), shape=(count, count))

    ranks, iterations, change = np.full(count, 1 / count), 0, 1.0
    while change >= TOLERANCE:
        passed = shares @ ranks
        passed += (1 - passed.sum()) / count
        ranks, iterations, change = passed, iterations + 1, np.abs(passed - ranks).sum()

    best = np.argpartition(-ranks, TOP)[:TOP]
    print(f"{count} vertices, {shares.nnz} edges, {iterations} iterations on cpu")
    for place in best[np.lexsort((best, -ranks[best]))]:
        print(f"{ids[place]:<10} {ranks[place]:.4e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
