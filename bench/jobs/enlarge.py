"""Large inputs, made from the real ones."""

from pathlib import Path

import numpy as np


def more_trees(real: Path, large: Path, times: int) -> None:
    large.write_bytes(real.read_bytes() * times)


def more_users(real: Path, large: Path, times: int) -> None:
    """Each copy of the log has users of its own, and the same items."""
    header, *lines = real.read_bytes().splitlines(keepends=True)
    with large.open("wb") as file:
        file.write(header)
        for copy in range(times):
            prefix = b"%d" % (1000 + copy)
            file.write(prefix + prefix.join(lines))


def more_vertices(real: Path, large: Path, times: int) -> None:
    """Each edge of each copy of the graph leads into a random copy."""
    edges, random = np.loadtxt(real, np.int64), np.random.default_rng(0)
    size = edges.max() + 1
    with large.open("w") as file:
        for copy in range(times):
            sources = edges[:, 0] + copy * size
            targets = edges[:, 1] + random.integers(times, size=len(edges)) * size
            file.writelines(map("{}\t{}\n".format, sources.tolist(), targets.tolist()))
