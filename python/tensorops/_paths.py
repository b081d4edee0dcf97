"""Where the native library and the Lua modules are: inside the package, or else in its checkout."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = _PACKAGE / "_core"
_CHECKOUT = _PACKAGE.parent.parent


def library() -> Path:
    """The core's shared library, which finds the CUDA library beside itself."""
    if _INSTALLED.is_dir():
        return _INSTALLED / "lib" / "libtensorops.so"
    build = Path(os.environ.get("TENSOROPS_BUILD_DIR") or _CHECKOUT / "build")
    path = build.resolve() / "libtensorops.so"
    if not path.exists():
        raise ImportError(f"{path} is not built; run tools/build, or install with pip")
    return path


def lua_folder() -> Path:
    """The folder that holds tensorops/init.lua."""
    return (_INSTALLED if _INSTALLED.is_dir() else _CHECKOUT) / "lua"
