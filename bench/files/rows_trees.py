"""Trees beside NLTK, conllu and Biopython, on generated files."""

import random
from collections.abc import Callable
from pathlib import Path

from bench.files.case import Case, Route

TAGS = ["NOUN", "VERB", "ADJ", "DET", "ADP", "PRON", "PUNCT"]
PHRASES = ["S", "NP", "VP", "PP", "ADJP", "SBAR"]
RELATIONS = ["nsubj", "obj", "amod", "det", "case", "obl", "punct"]


def sentence(draw: random.Random) -> list[str]:
    return [f"w{int(50_000 ** draw.random())}" for _ in range(draw.randint(3, 37))]


def joined(draw: random.Random, parts: list[str], join: Callable[[str, str], str]) -> str:
    """A random binary tree over the parts."""
    if len(parts) == 1:
        return parts[0]
    cut = draw.randint(1, len(parts) - 1)
    return join(joined(draw, parts[:cut], join), joined(draw, parts[cut:], join))


def write_ptb(path: Path) -> None:
    draw = random.Random(0)
    with path.open("w") as file:
        for _ in range(25_000):
            leaves = [f"({draw.choice(TAGS)} {word})" for word in sentence(draw)]
            print(joined(draw, leaves, lambda a, b: f"({draw.choice(PHRASES)} {a} {b})"), file=file)


def write_conllu(path: Path) -> None:
    draw = random.Random(0)
    with path.open("w") as file:
        for number in range(15_000):
            words = sentence(draw)
            print(f"# sent_id = {number}\n# text =", *words, file=file)
            for position, word in enumerate(words):
                head, relation = draw.randint(min(position, 1), position), draw.choice(RELATIONS)
                fields = [word, word, draw.choice(TAGS), "NN", "Number=Sing", head, relation]
                print(position + 1, *fields, f"{head}:{relation}", "_", sep="\t", file=file)
            print(file=file)


def write_newick(path: Path) -> None:
    draw = random.Random(0)
    leaves = [f"Taxon_{number}:{draw.random():.6f}" for number in range(250_000)]
    path.write_text(joined(draw, leaves, lambda a, b: f"({a},{b}):{draw.random():.6f}") + ";\n")


LOAD = Route("T.load(path)", check="result.forest.nodes")
NLTK = Route(
    "[Tree.fromstring(line) for line in open(path)]",
    "from nltk import Tree",
    "sum(1 for tree in result for _ in tree.subtrees())",
)
CONLLU = Route("conllu.parse(open(path).read())", "import conllu", "sum(map(len, result))")
BIOPYTHON = Route(
    "Phylo.read(path, 'newick')", "from Bio import Phylo", "2 * result.count_terminals() - 1"
)

CASES = [
    Case("ptb-load", "trees.ptb", write_ptb, LOAD, {"NLTK": NLTK}, target=10),
    Case("conllu-load", "trees.conllu", write_conllu, LOAD, {"conllu": CONLLU}, target=10),
    Case("newick-load", "tree.nwk", write_newick, LOAD, {"Biopython": BIOPYTHON}),
]
