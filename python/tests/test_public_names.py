"""Holds the public names to a list. A line may never change or go; a new name needs a new one."""

import importlib
import inspect
import pkgutil

import tensorops

PUBLIC = """
tensorops.LuaError extends RuntimeError
tensorops.Transform extends object
tensorops.Transform.__init__(self, path=None, *, source=None, output='numpy')
tensorops.Transform.__call__(self, *arguments)
tensorops.torch.TreeConv extends Module
tensorops.torch.TreeConv.__init__(self, in_features, out_features, *, depth=2, weights='paddle', \
bias=True, device=None, dtype=None)
tensorops.torch.TreeConv.extra_repr(self)
tensorops.torch.TreeConv.forward(self, x, parents)
tensorops.torch.TreeConv.reset_parameters(self)
"""


def without_types(function):
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def describe(module):
    for name in module.__all__:
        path, member = f"{module.__name__}.{name}", getattr(module, name)
        yield f"{path} extends {member.__base__.__name__}"
        for key, method in vars(member).items():
            if not key.startswith("_") or key in ("__init__", "__call__"):
                yield f"{path}.{key}{without_types(method)}"


def test_the_names_are_those_listed():
    names = [module.name for module in pkgutil.iter_modules(tensorops.__path__)]
    public = [importlib.import_module(f"tensorops.{name}") for name in names if name[0] != "_"]
    found = {line for module in [tensorops, *public] for line in describe(module)}
    assert found == set(PUBLIC.strip().splitlines())


def test_the_package_has_no_other_name():
    assert {name for name in vars(tensorops) if name[0] != "_"} <= {*tensorops.__all__, "torch"}


def test_a_saved_module_keeps_its_keys():
    from tensorops.torch import TreeConv

    assert list(TreeConv(1, 1).state_dict()) == ["weight", "bias"]
