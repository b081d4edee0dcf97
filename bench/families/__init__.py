"""A module a family. Each lists its WORKLOADS, and the NEIGHBOURS that would show a cliff."""

from bench.families import (
    arithmetic,
    choose,
    dense_sparse,
    folds,
    forest,
    forest_sums,
    graph,
    join,
    order,
    products,
    ragged,
    sparse_by_sparse,
    sparse_rows,
    tdm,
    tdm_search,
    transfer,
)

FAMILIES = [
    join,
    ragged,
    choose,
    folds,
    order,
    dense_sparse,
    graph,
    products,
    sparse_rows,
    sparse_by_sparse,
    tdm,
    tdm_search,
    forest,
    forest_sums,
    arithmetic,
    transfer,
]
