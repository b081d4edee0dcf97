"""The process's one Lua state, which is made when it is first needed."""

import ctypes
import os
import sys
import threading
from typing import Any

from tensorops import _capsules, _paths
from tensorops._loans import Loans

# The library must see a fork happen, to know that OpenMP's threads are gone.
ctypes.CDLL(str(_paths.library()))

_START = b"""
local folder, library = ...
python, package.loaded.python = nil, nil -- lupa's own module
package.path = ("%s/?.lua;%s/?/init.lua;%s"):format(folder, folder, package.path)
package.cpath = ("%s/?.so;%s"):format(library, package.cpath)
return require("tensorops.bridge")
"""


class LuaError(RuntimeError):
    """A script failed, or returned what Python cannot take. The message has the script's line."""

    __module__ = "tensorops"


class State:
    """A Lua state with tensorops loaded. Use it only while holding the process's lock."""

    def __init__(self) -> None:
        from lupa.luajit21 import LuaRuntime

        runtime = LuaRuntime(encoding=None, register_eval=False, register_builtins=False)
        folders = os.fsencode(_paths.lua_folder()), os.fsencode(_paths.library().parent)
        bridge = runtime.execute(_START, *folders)
        self._functions = {name.decode(): function for name, function in bridge.items()}
        self._is_seeded = False
        self.loans = Loans()
        # Whether Lua may still hold the parts of a call.
        self.is_unfinished = False
        # The loaded scripts by id, each with the GPUs on which it has met PyTorch.
        self.scripts: dict[int, set[int]] = {}
        # Closing it would run lenders' deleters in a dying interpreter, or in a forked child.
        _capsules.keep_for_ever(self)

    def ask(self, name: str, *arguments: object) -> Any:
        """Calls a function of lua/tensorops/bridge. Its results follow a first item, True."""
        reply = self._functions[name](*arguments)
        if reply is not True and not reply[0]:
            raise LuaError(reply[1].decode(errors="backslashreplace"))
        return reply

    def seed_worker(self) -> None:
        """A DataLoader's workers would otherwise all draw the same numbers, in every epoch."""
        loading = sys.modules.get("torch.utils.data")
        if not self._is_seeded and loading and (worker := loading.get_worker_info()):
            self.ask("seed", worker.seed % 2**53)
            self._is_seeded = True

    def finish(self) -> None:
        """Ends a call, however far it got."""
        self.ask("finish", self.loans.end_call())
        self.is_unfinished = False


class Process:
    """What a forked child must not inherit: another thread may have been using it."""

    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self.lock = threading.RLock()
        self.state: State | None = None
        self.is_in_call = False


process = Process()
os.register_at_fork(after_in_child=process.start_afresh)
