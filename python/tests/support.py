"""What the tests of the exchange share."""

import subprocess
import sys
import textwrap

from tensorops import Transform


def lua(body, output="numpy", before=""):
    """A transform whose function has this body, and the arguments x and y."""
    source = f'local T = require "tensorops"; {before} return function(x, y) {body} end'
    return Transform(source=source, output=output)


def same(output="numpy"):
    return Transform(source="return function(...) return ... end", output=output)


# What Lua sees, told without any exchange of arrays.
listed = lua("return x:to_table()")
dtype_of = lua("return x.dtype")

# The first op after a collection releases what was dropped.
collect = lua("collectgarbage(); T.zeros({ 0 })")


def run_python(program):
    """Runs a program in a new interpreter, which must end cleanly. Gives what it printed."""
    command = [sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    assert "Exception ignored" not in done.stderr
    return done.stdout
