"""Bracketed trees, their words and their convolution patches."""

import re
from collections import Counter
from itertools import pairwise, repeat
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array


class Trees:
    """A node a bracket, in preorder. An inner node's word is empty."""

    def __init__(self, path: str) -> None:
        text = Path(path).read_bytes()
        self.words: list[bytes] = re.findall(rb"\([^\s()]+\s*([^\s()]*)", text)
        codes = np.frombuffer(text, np.uint8)
        opens, closes = np.flatnonzero(codes == ord("(")), np.flatnonzero(codes == ord(")"))
        depths = (np.arange(len(opens)) - closes.searchsorted(opens)).astype(np.int16)
        layers = np.split(depths.argsort(kind="stable"), np.bincount(depths).cumsum()[:-1])
        self.parents = np.full(len(opens), -1, np.int32)
        self.places = np.full(len(opens), 0.5, np.float32)  # among its siblings, from 0 to 1
        for above, layer in pairwise(layers):
            families = above.searchsorted(layer) - 1
            sizes = np.bincount(families)
            ranks, others = np.arange(len(layer)) - (sizes.cumsum() - sizes)[families], sizes - 1
            self.parents[layer] = above[families]
            self.places[layer] = np.where(others[families], ranks / others.clip(1)[families], 0.5)
        self.roots = layers[0]
        self.sizes = np.diff(self.roots, append=len(opens))
        self.root_digits = codes[opens[self.roots] + 1].astype(np.int32) - ord("0")

    def patches(self, depth: int) -> Any:
        """[3 N, N]: row 3 u + k has the left, right or top weights of the patch of u."""
        count = len(self.parents)
        heads = members = np.arange(count, dtype=np.int32)
        entries = [(np.ones(count, np.float32), 3 * heads + 2, members)]
        for distance in range(1, depth):
            heads = self.parents[heads]
            heads, members = heads[heads >= 0], members[heads >= 0]
            top = np.full(len(heads), 1 - distance / depth, np.float32)
            left = (1 - top) * self.places[members]
            planes = enumerate([left, (1 - top) * (1 - left), top])
            entries += [(weights, 3 * heads + k, members) for k, weights in planes]
        weights, rows, cols = map(np.concatenate, zip(*entries, strict=True))
        return csr_array((weights, (rows, cols)), shape=(3 * count, count))


def vocabulary_of(words: list[bytes], special: bytes, min_count: int = 1) -> list[bytes]:
    counts = Counter(words)
    kept = sorted(word for word, count in counts.items() if count >= min_count and word != special)
    return [special, *sorted(kept, key=counts.__getitem__, reverse=True)]


def encode(words: list[bytes], vocabulary: list[bytes]) -> Any:
    ids = {word: i for i, word in enumerate(vocabulary)}
    return np.fromiter(map(ids.get, words, repeat(0)), np.int32, len(words))
