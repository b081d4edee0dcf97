"""A pytest plugin that starts each Lua state with load_marked.lua, since lupa ignores LUA_INIT."""

from pathlib import Path

from lupa import luajit21

_Runtime = luajit21.LuaRuntime


def _marked_runtime(**options: object) -> object:
    runtime = _Runtime(**options)
    runtime.execute(Path(__file__).with_suffix(".lua").read_bytes())
    return runtime


luajit21.LuaRuntime = _marked_runtime
