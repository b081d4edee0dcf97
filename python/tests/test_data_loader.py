import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from tensorops import LuaError, Transform

COLLATE = """
local T = require("tensorops")
return function(sequences)
  local batch = T.ragged(sequences)
  return { tokens = batch:pad({ value = -1 }), mask = batch:mask() }
end
"""

# Large enough that the sum and the product are shared among threads.
THREADED = """
local T = require("tensorops")
T.set_threads(4)
return function(samples)
  local x = T.full({ 512, 512 }, samples[1])
  return { sum = T.full({ 2 ^ 22 }, samples[1]):sum(), product = x:matmul(x):max() }
end
"""

SEQUENCES = [torch.arange(i % 7) + i for i in range(50)]
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork.. may lead to deadlocks")


def loader(samples, collate, start, **options):
    if start:
        options |= {"num_workers": 2, "multiprocessing_context": start, "timeout": 300}
    return DataLoader(samples, collate_fn=collate, **options)


@pytest.mark.parametrize("start", [None, "fork", "spawn"])
def test_collates_as_pad_sequence_does(tmp_path, start):
    script = tmp_path / "collate.lua"
    script.write_text(COLLATE)
    collate = Transform(script, output="torch")
    batches = loader(SEQUENCES, collate, start, batch_size=8, persistent_workers=bool(start))
    expected = [pad_sequence(SEQUENCES[i : i + 8], True, -1) for i in range(0, 50, 8)]

    # The batches of one epoch must outlast the next.
    epochs = [list(batches), list(batches)]
    for epoch in epochs:
        for batch, tokens in zip(epoch, expected, strict=True):
            torch.testing.assert_close(batch, {"tokens": tokens, "mask": tokens != -1})


def test_forks_after_the_parent_has_used_threads():
    collate = Transform(source=THREADED, output="torch")
    expected = [{"sum": n * 2**22, "product": n * n * 512} for n in (1, 2, 3)]
    assert collate([1]) == expected[0]
    assert list(loader([1, 2, 3], collate, "fork")) == expected
    assert collate([3]) == expected[2]


def test_forks_after_the_parent_has_used_the_device(device):
    collate = Transform(source=COLLATE, output="torch")
    expected = collate([sequence.to(device) for sequence in SEQUENCES])["tokens"].cpu()
    batches = loader(SEQUENCES, collate, "fork", batch_size=50, pin_memory=device == "cuda")
    (batch,) = batches
    assert torch.equal(batch["tokens"], expected)


def test_each_worker_and_epoch_draws_its_own_numbers_by_the_seed_of_pytorch():
    draw = Transform(
        source='return function() return { require("tensorops").rand(1)[0], math.random() } end'
    )

    def epoch():
        return [number for batch in loader(range(2), draw, "fork") for number in batch]

    torch.manual_seed(1)
    first, second = epoch(), epoch()
    assert len({*first, *second}) == 8
    torch.manual_seed(1)
    assert epoch() == first


def test_a_worker_raises_the_error_with_the_line_of_the_script():
    collate = Transform(source='return function()\n  error("no such token")\nend')
    with pytest.raises(LuaError, match=":2: no such token"):
        list(loader(SEQUENCES, collate, "fork"))
