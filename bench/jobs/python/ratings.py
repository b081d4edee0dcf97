"""Reads a MovieLens log."""

from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

IDS = ["userId", "movieId"]


def read_log(path: str, others: list[str]) -> Any:
    """Ids are read as text, as in the scripts."""
    as_text = dict.fromkeys(IDS, pa.dictionary(pa.int32(), pa.string()))
    options = csv.ConvertOptions(include_columns=IDS + others, column_types=as_text)
    return csv.read_csv(path, convert_options=options).combine_chunks()


def numbered(column: Any) -> tuple[list[str], Any]:
    """The distinct ids in order, and each row's place among them."""
    coded = column.chunk(0)
    texts = coded.dictionary.to_pylist()
    order = sorted(range(len(texts)), key=texts.__getitem__)
    places = np.argsort(order).astype(np.int32)
    codes: Any = np.from_dlpack(coded.indices)  # to_numpy would import pandas
    return [texts[i] for i in order], places[codes]
