"""Whether two programs did the same job. Each function raises AssertionError if they did not."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_equal


@dataclass(frozen=True)
class Output:
    printed: str
    folder: Path


def same_text(ours: Output, theirs: Output) -> None:
    assert_equal(ours.printed, theirs.printed)


def same_files(ours: Output, theirs: Output) -> None:
    """And the same text. Sums of floats may differ by their rounding."""
    same_text(ours, theirs)
    names = [sorted(file.name for file in output.folder.iterdir()) for output in (ours, theirs)]
    assert_equal(names[0], names[1])
    for name in names[0]:
        own, other = ours.folder / name, theirs.folder / name
        if own.suffix == ".npy":
            left, right = np.load(own, mmap_mode="r"), np.load(other, mmap_mode="r")
            assert_equal((left.shape, left.dtype), (right.shape, right.dtype), name)
            for start in range(0, len(left), 1 << 14):
                rows = slice(start, start + (1 << 14))
                rounding = 1e-5 if left.dtype.kind == "f" else 0
                assert_allclose(left[rows], right[rows], rtol=rounding, err_msg=name)
        elif own.suffix == ".npz":
            assert_equal(_arrays(own), _arrays(other), name)
        else:
            assert_equal(own.read_bytes(), other.read_bytes(), name)


def alike(ours: Output, theirs: Output, figures: dict[str, float]) -> None:
    """For a job that draws random numbers: the same first line, and each figure, as a pattern
    finds it, within its distance."""
    assert_equal(ours.printed.splitlines()[0], theirs.printed.splitlines()[0])
    for pattern, distance in figures.items():
        own, other = (list(map(float, re.findall(pattern, o.printed))) for o in (ours, theirs))
        assert own, f"nothing printed matches {pattern}"
        assert_allclose(own, other, rtol=0, atol=distance, err_msg=pattern)


def _arrays(path: Path) -> dict[str, object]:
    """SciPy writes a matrix's format as bytes, and we as text."""
    with np.load(path) as file:
        return {key: file[key].astype(str) if key == "format" else file[key] for key in file}
