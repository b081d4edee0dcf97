"""Matrix Market beside SciPy, and edge lists beside pandas, with 10 million entries a file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

from bench.files.case import Case, Route

ENTRIES, SIZE = 10_000_000, 1_000_000


def matrix(*, by_column: bool = False, lower: bool = False) -> scipy.sparse.coo_array:
    """Distinct cells, in random order unless `by_column`."""
    random = np.random.default_rng(0)
    if lower:
        # Cell k of the lower triangle lies in the last row r with r (r + 1) / 2 <= k.
        cells = random.choice(SIZE * (SIZE + 1) // 2, ENTRIES, replace=False)
        rows = (np.sqrt(8 * cells + 1).astype(np.int64) - 1) // 2
        cols = cells - rows * (rows + 1) // 2
    else:
        cols, rows = np.divmod(random.choice(SIZE * SIZE, ENTRIES, replace=False), SIZE)
    if by_column:
        order = np.lexsort((rows, cols))
        rows, cols = rows[order], cols[order]
    return scipy.sparse.coo_array((random.random(ENTRIES), (rows, cols)), shape=(SIZE, SIZE))


def mtx_of(make: Callable[[], object], **options: str) -> Callable[[Path], None]:
    return lambda path: scipy.io.mmwrite(path, make(), **options)


def write_edges(path: Path) -> None:
    edges = matrix()
    with path.open("w") as file:
        file.writelines(map("{}\t{}\n".format, edges.row.tolist(), edges.col.tolist()))


LUA_SUM = """local function sum(x)
  local total, data = 0, x:data()
  for i = 0, x:size() - 1 do total = total + tonumber(data[i]) end
  return total
end"""
SCIPY = "import scipy.io"
SPARSE = Route("T.load(path)", LUA_SUM, "sum(result.values)")
DENSE = Route("T.load(path)", LUA_SUM, "sum(result)")
MMREAD = {"SciPy": Route("scipy.io.mmread(path)", SCIPY, "result.data.sum()")}
MMREAD_DENSE = {"SciPy": Route("scipy.io.mmread(path)", SCIPY, "result.sum()")}
SAVE = Route("T.save(out, matrix)", "local matrix = T.load(path)")
MMWRITE = {"SciPy": Route("scipy.io.mmwrite(out, m)", f"{SCIPY}; m = scipy.io.mmread(path)")}
EDGES = Route("T.load(path)", LUA_SUM, "sum(result.cols)")
READ_CSV = Route(
    "pandas.read_csv(path, sep='\\t', header=None)", "import pandas", "result[1].sum()"
)

write_real = mtx_of(lambda: matrix(by_column=True))
write_pattern = mtx_of(
    lambda: matrix(by_column=True, lower=True), field="pattern", symmetry="symmetric"
)
write_array = mtx_of(lambda: np.random.default_rng(0).random((4000, 2500)))

CASES = [
    Case("mtx-real-by-column", "real.mtx", write_real, SPARSE, MMREAD),
    Case("mtx-real-shuffled", "shuffled.mtx", mtx_of(matrix), SPARSE, MMREAD),
    Case("mtx-pattern-symmetric", "pattern.mtx", write_pattern, SPARSE, MMREAD),
    Case("mtx-array", "array.mtx", write_array, DENSE, MMREAD_DENSE),
    Case("mtx-save", "real.mtx", write_real, SAVE, MMWRITE),
    Case("edges-load", "graph.edges", write_edges, EDGES, {"pandas": READ_CSV}),
]
