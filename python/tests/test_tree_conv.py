import copy
import pickle
import random

import pytest
import torch

from tensorops.torch import TreeConv

PARENTS = [-1, 0, 0, 0, 1, -1]
each_patch = pytest.mark.parametrize(
    ("depth", "weights"), [(1, "paddle"), (2, "paddle"), (3, "paddle"), (2, "tbcnn"), (4, "tbcnn")]
)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(1)


def random_parents(nodes, seed):
    draw = random.Random(seed)
    return [draw.randrange(-1, node) for node in range(nodes)]


def patch_weights(parents, depth, weights):
    """[head, member, plane], from the formulas in docs/tree-convolution.md."""
    table = torch.zeros(len(parents), len(parents), 3, dtype=torch.float64)
    for member, head in enumerate(parents):
        table[member, member, 2] = 1
        siblings = [node for node, parent in enumerate(parents) if parent == head]
        place = siblings.index(member) / (len(siblings) - 1) if len(siblings) > 1 else 0.5
        for distance in range(1, depth):
            if head < 0:
                break
            share = distance / (depth if weights == "paddle" else depth - 1)
            sides = [share * place, share * (1 - share * place)]
            left, right = sides if weights == "paddle" else reversed(sides)
            table[head, member] = table.new_tensor([left, right, 1 - share])
            head = parents[head]
    return table


def test_gives_the_values_worked_out_by_hand(device):
    conv = TreeConv(1, 1, device=device)
    conv.load_state_dict({"weight": torch.tensor([[[100], [10], [1]]]), "bias": torch.ones(1)})
    x = torch.tensor([[1.0], [2], [4], [8], [16], [32]], device=device)
    result = conv(x, torch.tensor(PARENTS, device=device))
    assert result.device == x.device
    assert result.flatten().tolist() == [554, 471, 5, 9, 17, 33]


@each_patch
def test_agrees_with_dense_autograd(device, depth, weights):
    parents = random_parents(40, seed=depth)
    conv = TreeConv(5, 4, depth=depth, weights=weights, device=device, dtype=torch.float64)
    x = torch.randn(5, 40, dtype=torch.float64, device=device, requires_grad=True).T
    table = patch_weights(parents, depth, weights).to(device)
    expected = torch.einsum("uvk,vf,fkc->uc", table, x, conv.weight) + conv.bias
    result = conv(x, torch.tensor(parents, device=device))
    torch.testing.assert_close(result, expected)

    inputs = (x, conv.weight, conv.bias)
    # The gradient of a sum is one element, expanded.
    for grad in (torch.randn_like(expected), expected.new_ones(()).expand_as(expected)):
        torch.testing.assert_close(
            torch.autograd.grad(result, inputs, grad, retain_graph=True),
            torch.autograd.grad(expected, inputs, grad, retain_graph=True),
        )


@each_patch
def test_passes_gradcheck(device, depth, weights):
    parents = torch.tensor(random_parents(9, seed=5), device=device)
    conv = TreeConv(2, 4, depth=depth, weights=weights, device=device, dtype=torch.float64)
    x = torch.randn(9, 2, dtype=torch.float64, device=device, requires_grad=True)

    def convolve(x, weight, bias):
        return torch.func.functional_call(conv, {"weight": weight, "bias": bias}, (x, parents))

    assert torch.autograd.gradcheck(convolve, (x, conv.weight, conv.bias), atol=1e-7, rtol=1e-7)


def test_learns_the_filter_that_made_the_targets(device):
    parents = torch.tensor(random_parents(200, seed=2), device=device)
    x = torch.randn(200, 3, device=device)
    teacher, student = TreeConv(3, 2, device=device), TreeConv(3, 2, device=device)
    targets = teacher(x, parents).detach()
    optimizer = torch.optim.Adam(student.parameters(), lr=0.05)
    for _ in range(300):
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(student(x, parents), targets).backward()
        optimizer.step()
    torch.testing.assert_close(student.state_dict(), teacher.state_dict(), atol=1e-3, rtol=0)


def test_stacks_with_layers_that_work_in_place(device):
    parents = torch.tensor(PARENTS, device=device)
    first, second = (TreeConv(3, 3, bias=False, device=device) for _ in range(2))
    x = torch.randn(6, 3, device=device)
    grads = [
        torch.autograd.grad(second(relu(first(x, parents)), parents).sum(), first.weight)
        for relu in (torch.relu, torch.relu_)
    ]
    torch.testing.assert_close(*grads)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_takes_features_narrower_than_its_filter(device, dtype):
    conv, parents = TreeConv(3, 2, device=device), torch.tensor(PARENTS, device=device)
    narrow = torch.randn(6, 3, device=device, dtype=dtype, requires_grad=True)
    wide = narrow.detach().float().requires_grad_()
    for x in (narrow, wide):
        conv(x, parents).square().sum().backward()
    torch.testing.assert_close(narrow.grad, wide.grad.to(dtype))


def test_gives_zero_gradients_for_no_nodes(device):
    conv = TreeConv(3, 2, device=device)
    result = conv(torch.ones(0, 3, device=device), torch.ones(0, dtype=torch.int64, device=device))
    result.sum().backward()
    assert result.shape == (0, 2)
    assert not conv.weight.grad.any()


def test_is_copied_and_pickled_with_its_options(device):
    conv = TreeConv(3, 2, depth=3, weights="tbcnn", bias=False, device=device)
    inputs = torch.randn(6, 3, device=device), torch.tensor(PARENTS, device=device)
    expected = conv(*inputs)
    for twin in (copy.deepcopy(conv), pickle.loads(pickle.dumps(conv))):
        assert repr(twin) == "TreeConv(3, 2, depth=3, weights='tbcnn', bias=False)"
        assert torch.equal(twin(*inputs), expected)


def test_trains_inside_torch_compile():
    conv, parents = TreeConv(1, 1, bias=False), torch.tensor([-1, 0, 0, -1])
    compiled = torch.compile(lambda x: conv(x + 1, parents).sum(), backend="eager")
    for _ in range(2):
        conv.zero_grad()
        compiled(torch.zeros(4, 1)).backward()
        assert conv.weight.grad.flatten().tolist() == [0.5, 0.75, 5]


def test_refuses_a_cycle(device):
    conv = TreeConv(1, 1, device=device)
    with pytest.raises(ValueError, match=r"^TreeConv: node \d is its own ancestor"):
        conv(torch.ones(2, 1, device=device), torch.tensor([1, 0], device=device))


def test_refuses_a_second_derivative():
    x = torch.ones(6, 1, requires_grad=True)
    loss = TreeConv(1, 1)(x, torch.tensor(PARENTS)).square().sum()
    (grad,) = torch.autograd.grad(loss, x, create_graph=True)
    with pytest.raises(RuntimeError, match="differentiate twice"):
        grad.sum().backward()
