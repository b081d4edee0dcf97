"""Copies between the host's ordinary, pageable memory and the GPU."""

import torch

from bench.arrays import ArrayLibrary
from bench.inputs import Inputs
from bench.timing import median_seconds
from bench.workload import Case, Routes, Target, Workload, case


def bus_bandwidth(inputs: Inputs, target: str) -> float:
    """Bytes a second in one direction, from or to pinned memory."""
    host = torch.ones(256 << 20, dtype=torch.uint8).pin_memory()
    device = host.to(inputs.device)
    to, source = (host, device) if target == "cpu" else (device, host)
    return int(host.nbytes) / median_seconds(lambda: to.copy_(source), inputs.device, runs=5)


def upload(inputs: Inputs, count: int) -> Case:
    x = inputs.values((inputs.scaled(count),), torch.float32)
    host = x.tensor.cpu()

    def array_routes(library: ArrayLibrary) -> Routes:
        array = host.numpy()
        return {f"{library.dense_name} asarray": lambda: library.dense.asarray(array)}

    return Case(
        variables={"x": x},
        setup='local host = x:to("cpu")',
        call='host:to("cuda")',
        floor_bytes=host.nbytes,
        torch_routes={"to": lambda: host.to("cuda")},
        array_routes=array_routes,
        peer_routes=lambda peer: peer.to_device(host),
        bandwidth=inputs.once(bus_bandwidth, "cuda"),
    )


def download(inputs: Inputs, count: int) -> Case:
    x = inputs.values((inputs.scaled(count),), torch.float32)
    return Case(
        variables={"x": x},
        call='x:to("cpu")',
        floor_bytes=x.tensor.nbytes,
        torch_routes={"to": x.tensor.cpu},
        array_routes=lambda library: {f"{library.dense_name} get": library.view(x.tensor).get},
        bandwidth=inputs.once(bus_bandwidth, "cpu"),
    )


NEAR_BUS, GPU = Target(share=0.80), ("cuda",)

WORKLOADS = [
    Workload("to-cuda", case(upload, 1 << 26), NEAR_BUS, devices=GPU),
    Workload("to-cpu", case(download, 1 << 26), NEAR_BUS, devices=GPU),
]

NEIGHBOURS = [
    Workload(f"{name}-{size}", case(op, count), devices=GPU)
    for size, count in {"small": 10_007, "medium": 2_000_003}.items()
    for name, op in {"to-cuda": upload, "to-cpu": download}.items()
]
