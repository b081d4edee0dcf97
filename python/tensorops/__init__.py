"""Runs tensorops' Lua scripts on NumPy, PyTorch, SciPy and Arrow values."""

from tensorops._state import LuaError
from tensorops._transform import Transform

__all__ = ["LuaError", "Transform"]
