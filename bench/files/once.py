"""Runs one peer's route once, and prints what once.lua does."""

import re
import sys
import time
from pathlib import Path


def resident(field: str) -> int:
    found = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[0]) * 1024


def main(path: str, out: str, setup: str, call: str, check: str) -> None:
    scope: dict[str, object] = {"path": path, "out": out}
    exec(setup, scope)
    Path("/proc/self/clear_refs").write_text("5")  # restarts the peak
    before = resident("VmRSS")
    wall, cpu = time.perf_counter(), time.process_time()
    scope["result"] = eval(call, scope)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(wall, cpu, resident("VmHWM") - before, 0, float(eval(check or "0", scope)))


if __name__ == "__main__":
    main(*sys.argv[1:])
