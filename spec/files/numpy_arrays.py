"""NumPy's side of numpy_spec.lua: `write` arrays into a folder, or `check` their copies there."""

import sys
from pathlib import Path

import numpy as np

CODES = ["b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
WIDENED = {"u2": "i4", "u4": "i8", "u8": "i8"}
SHAPES = [(), (0, 2), (5,), (2, 3, 4)]
VERSIONS = [(1, 0), (2, 0), (3, 0)]


def cases():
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


def main(action, folder):
    for number, (stored, expected) in enumerate(cases()):
        if action == "write":
            with open(folder / f"{number}.npy", "wb") as file:
                np.lib.format.write_array(file, stored, VERSIONS[number % len(VERSIONS)])
        else:
            found = np.load(folder / f"{number}.copy.npy")
            assert (found.dtype, found.shape) == (expected.dtype, expected.shape), number
            assert found.tobytes() == expected.tobytes(), number
    print(number + 1)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
