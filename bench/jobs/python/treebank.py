"""FILE OUT_DIR EMBEDDINGS, as scripts/treebank.lua. It reads the random embeddings that the script
drew, so that the features can be compared."""

import sys
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, save_npz

from bench.jobs.python.trees import Trees, encode, vocabulary_of


def main(file: str, out: str, drawn: str) -> None:
    trees = Trees(file)
    vocabulary = vocabulary_of(trees.words, b"")
    ids, embeddings = encode(trees.words, vocabulary), np.load(drawn)
    nodes, count, width = len(ids), len(trees.roots), embeddings.shape[1]

    embedded = embeddings.take(ids, axis=0)
    planes = (trees.patches(2) @ embedded).reshape(nodes, 3, width)
    features = np.empty((nodes, 4 * width), np.float32)
    features[:, :width] = embedded
    for k in range(3):
        features[:, width + k :: 3] = planes[:, k]

    words, tree_ids = ids[ids > 0], np.arange(count, dtype=np.int32).repeat(trees.sizes)[ids > 0]
    lengths = np.bincount(tree_ids, minlength=count)
    mask = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.zeros(mask.shape, np.int32)
    tokens[mask] = words
    counts = csr_array((np.ones_like(words), (tree_ids, words)), shape=(count, len(vocabulary)))

    folder = Path(out)
    folder.mkdir(exist_ok=True)
    arrays = {"embeddings": embeddings, "features": features, "parents": trees.parents}
    for name, array in (arrays | {"tokens": tokens, "mask": mask}).items():
        np.save(folder / f"{name}.npy", array)
    save_npz(folder / "counts.npz", counts, compressed=False)
    (folder / "vocabulary.txt").write_bytes(b"\n".join([*vocabulary, b""]))

    print(f"trees       {count}, with {nodes} nodes, on cpu")
    print(f"vocabulary  {len(vocabulary) - 1} distinct words")
    print(f"features    {list(features.shape)}")
    print(f"tokens      {list(tokens.shape)}, {len(words)} real")
    print(f"counts      {list(counts.shape)}, {counts.nnz} entries")


if __name__ == "__main__":
    main(*sys.argv[1:])
