"""The capsules in which DLPack's and Arrow's structs pass between Python libraries."""

import ctypes
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_void_p, py_object
from typing import Any

# A capsule does not copy its name, so these must live as long as the process.
VERSIONED, LEGACY = b"dltensor_versioned", b"dltensor"
USED = {VERSIONED: b"used_dltensor_versioned", LEGACY: b"used_dltensor"}


def _python_function(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    # A prototype of our own, since other modules set the types on ctypes.pythonapi's.
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


new = _python_function("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
address = _python_function("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
name = _python_function("PyCapsule_GetName", c_char_p, py_object)
rename = _python_function("PyCapsule_SetName", c_int, py_object, c_char_p)
keep_for_ever = _python_function("Py_IncRef", None, py_object)

keep_for_ever(USED)
