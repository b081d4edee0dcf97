"""One node on the loopback, so that these need nothing but an empty network namespace."""

import os

import cluster
import padding
import pytest

from tensorops import Transform


@pytest.fixture(scope="module", autouse=True)
def one_node():
    # Ray only counts GPUs, so it schedules for one alike whether or not it is there.
    with cluster.running_ray(gpus=1):
        yield


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_gpu_worker_keeps_its_state_between_tasks(device):
    devices = Transform(source='return require("tensorops").devices')()
    if device not in devices and os.environ.get("TENSOROPS_REQUIRE_CUDA") != "1":
        pytest.skip("needs a GPU, and a build with the CUDA library")

    source = padding.dataset(blocks=6, rows=10)
    rows = padding.pad(source, {"device": device}, num_gpus=1, batch_size=10, max_calls=0)
    padding.assert_each_row_once(rows, 60)
    padding.assert_one_state_a_worker(rows, calls=6)
    assert {row["device"] for row in rows} == {device}
