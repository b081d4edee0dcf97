"""Ragged take. The peers work out each step's place, and may start from offsets or lengths."""

import torch

from bench.arrays import ArrayLibrary
from bench.families.ragged import ODD, RAGGED, TOKENS, WIDE, Batch, Lengths, draw_lengths
from bench.inputs import Input, Inputs
from bench.workload import Case, Routes, Workload, case


def draw_order(inputs: Inputs, count: int) -> Input:
    return inputs.share(torch.randperm(count, dtype=torch.int32, device=inputs.device))


def take(inputs: Inputs, batch: Batch) -> Case:
    """Shuffles all the sequences."""
    shared_lengths = inputs.once(draw_lengths, batch.lengths)
    lengths = shared_lengths.tensor
    offsets = torch.nn.functional.pad(lengths.cumsum(0, dtype=torch.int32), (1, 0))
    shared_values = inputs.values((int(offsets[-1]), *batch.step), batch.dtype)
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

        routes = {f"{library.dense_name} cumsum, take": by_running_sum}
        if not batch.step:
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
