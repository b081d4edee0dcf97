"""Gives the tests that ask for it each device in turn."""

import os
from pathlib import Path

import pytest

import tensorops

# The interpreters that tests start must find the same package.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(tensorops.__file__).parent.parent), os.environ.get("PYTHONPATH")])
)


@pytest.fixture(scope="session")
def cuda():
    import torch

    devices = tensorops.Transform(source='return require("tensorops").devices')()
    if "cuda" not in devices or not torch.cuda.is_available():
        missing = pytest.fail if os.environ.get("TENSOROPS_REQUIRE_CUDA") == "1" else pytest.skip
        missing("needs a GPU that both tensorops and PyTorch can use")
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("cuda") if request.param == "cuda" else "cpu"
