"""TRAIN DEV, as scripts/sentiment.lua. The gradients are written out, since importing PyTorch alone
takes longer than the job."""

import sys
from itertools import compress
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array

from bench.jobs.python.trees import Trees, encode, vocabulary_of

FEATURES, CHANNELS, DEPTH = 32, 32, 3
BATCH, RATE, EPOCHS = 128, 0.05, 2
Model = dict[str, Any]


class Sentences(Trees):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.signs = np.sign(self.root_digits - 2).astype(np.float32)
        self.kept = np.flatnonzero(self.signs)
        self.matrix = self.patches(DEPTH)

    def kept_words(self) -> list[bytes]:
        return list(compress(self.words, (self.signs != 0).repeat(self.sizes).tolist()))


class Batch:
    def __init__(self, sentences: Sentences, ids: Any, trees: Any) -> None:
        self.signs, self.sizes = sentences.signs[trees], sentences.sizes[trees]
        starts = self.sizes.cumsum() - self.sizes
        shifts = (sentences.roots[trees] - starts).repeat(self.sizes)
        self.steps = np.arange(len(shifts) + 1)
        nodes = self.steps[:-1] + shifts
        rows = sentences.matrix[(3 * nodes[:, None] + np.arange(3)).ravel()]
        cols = rows.indices - shifts.repeat(np.diff(rows.indptr[::3]))
        self.patches = csr_array((rows.data, cols, rows.indptr), (3 * len(nodes), len(nodes)))
        shares = (1 / self.sizes).astype(np.float32).repeat(self.sizes)
        self.means = csr_array((shares, self.steps[:-1], np.append(starts, len(nodes))))
        self.ids = ids[nodes]


def forward(model: Model, batch: Batch) -> tuple[Any, Any, Any, Any]:
    cols = (batch.patches @ model["embeddings"].take(batch.ids, axis=0)).reshape(-1, 3 * FEATURES)
    hidden = np.tanh(cols @ model["filter"])
    pooled = batch.means @ hidden
    return pooled @ model["readout"], cols, hidden, pooled


def backward(model: Model, batch: Batch) -> tuple[float, Model]:
    scores, cols, hidden, pooled = forward(model, batch)
    margins = scores * batch.signs
    for_scores = -batch.signs / (1 + np.exp(margins))
    for_conv = (batch.means.T @ for_scores)[:, None] * model["readout"] * (1 - hidden * hidden)
    for_x = batch.patches.T @ (for_conv @ model["filter"].T).reshape(-1, FEATURES)
    ones, shape = np.ones(len(for_x), np.float32), (len(model["embeddings"]), len(for_x))
    return float(np.logaddexp(0, -margins).sum()), {
        "embeddings": csc_array((ones, batch.ids, batch.steps), shape) @ for_x,
        "filter": cols.T @ for_conv,
        "readout": for_scores @ pooled,
    }


def main(train_file: str, dev_file: str) -> None:
    train, dev = Sentences(train_file), Sentences(dev_file)
    vocabulary = vocabulary_of(train.kept_words(), b"<unk>", min_count=2)
    ids, tests = (
        encode(train.words, vocabulary),
        Batch(dev, encode(dev.words, vocabulary), dev.kept),
    )
    random = np.random.default_rng(1)
    model = {
        "embeddings": random.standard_normal((len(vocabulary), FEATURES), np.float32) * 0.05,
        "filter": random.standard_normal((3 * FEATURES, CHANNELS), np.float32)
        / (3 * FEATURES) ** 0.5,
        "readout": random.standard_normal(CHANNELS, np.float32) / CHANNELS**0.5,
    }
    squares = {name: np.full_like(part, 1e-8) for name, part in model.items()}

    count, words = len(train.kept), len(vocabulary)
    print(f"{count} sentences to train on, {len(dev.kept)} to test on, {words} words, on cpu")
    for epoch in range(1, EPOCHS + 1):
        order, total = random.permutation(train.kept), 0.0
        for first in range(0, count, BATCH):
            loss, gradients = backward(model, Batch(train, ids, order[first : first + BATCH]))
            for name, gradient in gradients.items():
                squares[name] += gradient * gradient
                model[name] -= gradient / np.sqrt(squares[name]) * RATE
            total += loss
        accuracy = np.mean((forward(model, tests)[0] > 0) == (tests.signs > 0))
        print(f"epoch {epoch}: loss {total / count:.4f}, dev accuracy {accuracy:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
