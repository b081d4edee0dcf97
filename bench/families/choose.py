"""take. For a ragged, the peers work out each step's place, from the offsets or the lengths."""

import torch

from bench.arrays import ArrayLibrary
from bench.families.ragged import ODD, RAGGED, TOKENS, WIDE, Batch, Lengths, draw_lengths
from bench.inputs import Input, Inputs
from bench.peers.operands import Segments
from bench.workload import Case, Routes, Workload, case


def draw_order(inputs: Inputs, count: int) -> Input:
    return inputs.share(torch.randperm(count, dtype=torch.int32, device=inputs.device))


def take(inputs: Inputs, batch: Batch) -> Case:
    """Shuffles all the sequences."""
    shared_lengths = inputs.once(draw_lengths, batch.lengths)
    lengths = shared_lengths.tensor
    offsets = torch.nn.functional.pad(lengths.cumsum(0, dtype=torch.int32), (1, 0))
    shared_values = inputs.values((int(offsets[-1]), *batch.step), batch.dtype, skip=batch.skip)
    shared_ids = inputs.once(draw_order, len(lengths))
    values, ids = shared_values.tensor, shared_ids.tensor

    def by_places() -> torch.Tensor:
        counts = lengths.index_select(0, ids)
        ends = counts.cumsum(0, dtype=torch.int32)
        shifts = offsets[1:].index_select(0, ids) - ends
        steps = int(ends[-1])
        places = shifts.repeat_interleave(counts, output_size=steps)
        places += torch.arange(steps, dtype=torch.int32, device=inputs.device)
        return values.index_select(0, places)

    def array_routes(library: ArrayLibrary) -> Routes:
        xp = library.dense
        source, all_lengths, bounds, wanted = map(library.view, (values, lengths, offsets, ids))

        def by_running_sum() -> object:
            """A place is one more than the last, but at the start of a sequence; none is empty."""
            counts, starts = all_lengths[wanted], bounds[wanted]
            ends = counts.cumsum()
            jumps = xp.ones(int(ends[-1]), xp.int64)
            jumps[0] = starts[0]
            jumps[ends[:-1]] = starts[1:] - (starts + counts - 1)[:-1]
            return source.take(jumps.cumsum(), axis=0)

        routes = {}
        if not batch.lengths.empty:
            routes[f"{library.dense_name} cumsum, take"] = by_running_sum
        if not batch.step and batch.dtype.itemsize == 4:
            # CuPy's matrices hold only floats, but choosing rows moves any bits.
            parts = (source.view(xp.float32), xp.zeros(len(source), xp.int32), bounds)
            matrix = library.sparse.csr_matrix(parts, shape=(len(lengths), 1))
            name = f"{library.sparse_name} CSR rows"
            routes[name] = lambda: matrix[wanted].data.view(source.dtype)
        return routes

    return Case(
        variables={"values": shared_values, "lengths": shared_lengths, "ids": shared_ids},
        setup=RAGGED,
        call="r:take(ids)",
        floor_bytes=2 * values.nbytes + 2 * offsets.nbytes + ids.nbytes,
        torch_routes={"repeat_interleave, index_select": by_places},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.take_sequences(values, Segments(offsets), ids),
    )


def take_rows(inputs: Inputs, shape: tuple[int, ...], dtype: torch.dtype, skip: int = 0) -> Case:
    """Shuffles the rows of a tensor."""
    x = inputs.values((inputs.scaled(shape[0]), *shape[1:]), dtype, skip=skip)
    ids = inputs.once(draw_order, len(x.tensor))

    def array_routes(library: ArrayLibrary) -> Routes:
        source, wanted = library.view(x.tensor), library.view(ids.tensor)
        return {f"{library.dense_name} take": lambda: source.take(wanted, axis=0)}

    return Case(
        variables={"x": x, "ids": ids},
        call="x:take(ids)",
        floor_bytes=2 * x.tensor.nbytes + ids.tensor.nbytes,
        torch_routes={
            "index_select": lambda: x.tensor.index_select(0, ids.tensor),
            "indexing": lambda: x.tensor[ids.tensor],
        },
        array_routes=array_routes,
        peer_routes=lambda peer: peer.take_rows(x.tensor, ids.tensor),
    )


WORKLOADS = [
    Workload("take-tokens", case(take, TOKENS)),
    Workload("take-wide", case(take, WIDE)),
]

NEIGHBOURS = [
    Workload(f"take-{name}", case(take, batch))
    for name, batch in {
        "odd": ODD,
        "short": Batch(Lengths(16_000_057, 3, 0.6, 11), (), torch.int32),
        "skewed": Batch(Lengths(4_194_304, 4, 2.0, 1 << 22), (), torch.float32),
    }.items()
]
