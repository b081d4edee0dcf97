"""npy, npz and safetensors beside NumPy, SciPy and the safetensors package, and lines of text."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors.numpy
import scipy.sparse

from bench.files.case import Case, Route

ELEMENTS = 64 << 20  # of float32: 256 MiB
ENTRIES, SIZE = 10_000_000, 1_000_000
LINES = 5_000_000


def numbers(count: int = ELEMENTS) -> np.ndarray:
    return np.random.default_rng(0).random(count, np.float32)


def named(parts: int, count: int = ELEMENTS) -> dict[str, np.ndarray]:
    return {f"layer.{i}": part for i, part in enumerate(np.split(numbers(count), parts))}


def write_npy(path: Path) -> None:
    np.save(path, numbers().reshape(-1, 256))


def write_column_major(path: Path) -> None:
    np.save(path, numbers().reshape(256, -1).T)


def write_npz(path: Path) -> None:
    np.savez(path, allow_pickle=False, **named(64))


def write_deflated(path: Path) -> None:
    np.savez_compressed(path, allow_pickle=False, **named(64, ELEMENTS // 8))


def sparse_npz(layout: str) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        rows, cols = np.random.default_rng(0).integers(0, SIZE, (2, ENTRIES), np.int32)
        matrix = scipy.sparse.csr_array((numbers(ENTRIES), (rows, cols)), shape=(SIZE, SIZE))
        scipy.sparse.save_npz(path, matrix.asformat(layout), compressed=False)

    return write


def safetensors_of(parts: int, count: int = ELEMENTS) -> Callable[[Path], None]:
    return lambda path: safetensors.numpy.save_file(named(parts, count), path)


def write_lines(path: Path) -> None:
    ids = np.random.default_rng(0).integers(0, 1 << 40, LINES)
    path.write_text("".join(map("line {} of a text\n".format, ids.tolist())))


def load(check: str) -> Route:
    return Route("T.load(path)", check=check)


NUMPY, SAFETENSORS = "import numpy as np", "from safetensors.numpy import load_file, save_file"
ROW, LAYER = "result[1000][7]", "result['layer.63'][7]"
SAVE = Route("T.save(out, value)", "local value = T.load(path)")

NP_LOAD = {"NumPy": Route("np.load(path)", NUMPY, ROW)}
NP_UPRIGHT = {"NumPy": Route("np.ascontiguousarray(np.load(path))", NUMPY, ROW)}
NP_SAVE = {"NumPy": Route("np.save(out, value)", f"{NUMPY}; value = np.load(path)")}
NP_MEMBERS = {"NumPy": Route("dict(np.load(path))", NUMPY, LAYER)}
NP_SAVEZ = {"NumPy": Route("np.savez(out, **value)", f"{NUMPY}; value = dict(np.load(path))")}
LOAD_NPZ = {"SciPy": Route("scipy.sparse.load_npz(path)", "import scipy.sparse", "result.data[7]")}
LOAD_FILE = {"safetensors": Route("load_file(path)", SAFETENSORS, LAYER)}
SAVE_FILE = {
    "safetensors": Route("save_file(value, out)", f"{SAFETENSORS}; value = load_file(path)")
}
SPLITLINES = {"Python": Route("open(path).read().splitlines()", check="len(result)")}

write_large, write_small = safetensors_of(64), safetensors_of(16384, ELEMENTS // 4)

CASES = [
    Case("npy-load", "rows.npy", write_npy, load(ROW), NP_LOAD),
    Case("npy-column-major", "columns.npy", write_column_major, load(ROW), NP_UPRIGHT),
    Case("npy-save", "rows.npy", write_npy, SAVE, NP_SAVE),
    Case("npz-load", "stored.npz", write_npz, load(LAYER), NP_MEMBERS),
    Case("npz-deflated", "deflated.npz", write_deflated, load(LAYER), NP_MEMBERS),
    Case("npz-csr", "csr.npz", sparse_npz("csr"), load("result.values[7]"), LOAD_NPZ),
    Case("npz-coo", "coo.npz", sparse_npz("coo"), load("result.values[7]"), LOAD_NPZ),
    Case("npz-save", "stored.npz", write_npz, SAVE, NP_SAVEZ),
    Case("safetensors-load", "large.safetensors", write_large, load(LAYER), LOAD_FILE),
    Case("safetensors-load-many", "small.safetensors", write_small, load(LAYER), LOAD_FILE),
    Case("safetensors-save", "large.safetensors", write_large, SAVE, SAVE_FILE),
    Case("safetensors-save-many", "small.safetensors", write_small, SAVE, SAVE_FILE),
    Case("lines-load", "text.lines", write_lines, load("#result"), SPLITLINES),
]
