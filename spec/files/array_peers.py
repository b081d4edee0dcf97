"""The peers' side of array_peers_spec.lua: `write` files into a folder, or `check` their copies."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import safetensors.numpy
import scipy.sparse

CODES = ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
WIDENED = {"u2": "i4", "u4": "i8", "u8": "i8"}
SHAPES = [(), (0, 2), (5,), (2, 3, 4)]
VERSIONS = [(1, 0), (2, 0), (3, 0)]


def arrays():
    """Each array as it is stored, and as it should come back."""
    random = np.random.default_rng(0)
    for code in CODES:
        for shape in SHAPES:
            count = int(np.prod(shape))
            bits = random.integers(0, 2 if code == "b1" else 256, count * int(code[1:]), np.uint8)
            values = bits.view(code) >> 1 if code == "u8" else bits.view(code)
            values = values.reshape(shape)
            swapped = values.byteswap().view(values.dtype.newbyteorder())
            for stored in (values, values.copy("F"), swapped, swapped.copy("F")):
                yield stored, values.astype(WIDENED.get(code, code))
    words = np.array(["", "naïve", "日本語🌳", "a\0b"])
    for stored in (words, words.astype(">U9"), np.char.encode(words, "utf-8")):
        yield stored, words


def check_same(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), (found, expected)
    assert found.tobytes() == expected.tobytes(), (found, expected)


# Each kind of case gives: a file's name, a function that writes it, and one that checks its copies.


def npy_cases():
    def write(stored, version, path):
        with open(path, "wb") as file:
            np.lib.format.write_array(file, stored, version)

    def check(expected, path):
        check_same(np.load(f"{path}.npy"), expected)

    for i, (stored, expected) in enumerate(arrays()):
        version = VERSIONS[i % len(VERSIONS)]
        yield f"{i}.npy", partial(write, stored, version), partial(check, expected)


def table_cases():
    def check(expected, path):
        nested = safetensors.numpy.load_file(f"{path}.nested.safetensors")
        for found in (
            np.load(f"{path}.npz"),
            np.load(f"{path}.deflated.npz"),
            safetensors.numpy.load_file(f"{path}.safetensors"),
            {name.removeprefix("outer."): array for name, array in nested.items()},
        ):
            assert sorted(found) == sorted(expected)
            for name, array in expected.items():
                check_same(found[name], array)

    # Both peers have all the dtypes of numbers but the last.
    pairs = [pair for pair in arrays() if pair[1].dtype.kind != "U" and pair[1].dtype != "c16"]
    stored = {f"é/{i}.npy w": pair[0] for i, pair in enumerate(pairs)}
    native = {name: x.astype(x.dtype.newbyteorder("="), "C") for name, x in stored.items()}
    same = partial(check, {name: pair[1] for name, pair in zip(stored, pairs, strict=True)})
    yield "stored.npz", lambda path: np.savez(path, **stored), same
    yield "deflated.npz", lambda path: np.savez_compressed(path, **stored), same
    yield "x.safetensors", partial(safetensors.numpy.save_file, native, metadata={"a": "b"}), same
    yield "empty.npz", np.savez, partial(check, {})
    yield "empty.safetensors", partial(safetensors.numpy.save_file, {}), partial(check, {})


def matrices():
    random = np.random.default_rng(0)
    cells = random.integers(1, 9, (6, 8)) * (random.random((6, 8)) < 0.3)
    for dense in (cells.astype("i1"), cells / 4, cells.astype("c8") * 1j, cells > 0, cells * 0):
        for layout in ("coo", "csr", "csc", "dia"):
            yield scipy.sparse.coo_array(dense).asformat(layout)
        yield scipy.sparse.bsr_matrix(dense, blocksize=(3, 2))
    yield scipy.sparse.coo_array(cells[0])
    yield scipy.sparse.csr_array(cells[0])
    yield scipy.sparse.coo_array(cells.reshape(2, 4, 6))
    yield scipy.sparse.csr_array((0, 3))
    # Out of order, with a repeated entry and a stored zero.
    values, rows, cols = [1.0, 2.0, 4.0, 0.0], [1, 0, 1, 0], [2, 1, 2, 0]
    yield scipy.sparse.coo_array((values, (rows, cols)), shape=(2, 3))
    yield scipy.sparse.csr_array((values, cols, [0, 3, 4]), shape=(2, 3))


def sparse_cases():
    def check(matrix, path):
        dense, copy = matrix.toarray(), scipy.sparse.load_npz(f"{path}.npz")
        assert copy.format == ("csr" if (matrix.format, matrix.ndim) == ("csr", 2) else "coo")
        check_same(copy.toarray(), dense)
        check_same(np.load(f"{path}.npy"), dense)
        parts, entries = safetensors.numpy.load_file(f"{path}.safetensors"), matrix.tocoo()
        entries.sum_duplicates()
        check_same(parts["values"], entries.data)
        assert np.array_equal(parts["indices"], entries.coords)

    for i, matrix in enumerate(matrices()):
        write = partial(scipy.sparse.save_npz, matrix=matrix, compressed=i % 2)
        yield f"{i}.npz", write, partial(check, matrix)


def main(kind, action, folder):
    cases = {"npy": npy_cases, "tables": table_cases, "sparse": sparse_cases}[kind]
    for name, write, check in cases():
        (write if action == "write" else check)(Path(folder) / name)
        print(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
