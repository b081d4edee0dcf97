"""A job whose rows tell which worker made them."""

import pyarrow as pa
import ray

from tensorops import Transform

WIDTH = 4

SCRIPT = """
local T = require("tensorops")
local pid = io.open("/proc/self/stat"):read("*n")
local links = io.open("/proc/self/net/dev"):read("*a")
local host = links:find("second:") and "second" or "head"
local calls = 0

local function exists(path)
  local file = io.open(path)
  return file and file:close()
end

local function write(path, text)
  local file = assert(io.open(path .. pid, "w"))
  assert(file:write(text) and file:close() and os.rename(path .. pid, path))
end

local function wait_for(path)
  local deadline = os.time() + 300
  while not exists(path) do
    assert(os.time() < deadline, "nobody made " .. path)
    os.execute("sleep 0.1")
  end
end

return function(batch, options)
  calls = calls + 1
  if options.meet_in then
    write(options.meet_in .. "/" .. host, "")
    wait_for(options.meet_in .. "/head")
    wait_for(options.meet_in .. "/second")
  end
  if options.stall_at and batch.id:eq(options.stall_at):any() and not exists(options.pid_file) then
    write(options.pid_file, pid)
    wait_for(options.pid_file .. ".never")
  end

  local padded = batch.tokens:to(options.device or "cpu"):pad({ length = 4, value = -1 })
  local first = T.zeros({ #padded }, "int64")
  return {
    id = batch.id,
    padded = padded:to("cpu"),
    device = T.strings({ padded.device }):take(first),
    host = T.strings({ host }):take(first),
    pid = first + pid,
    call = first + calls,
  }
end
"""


def tokens_of(row):
    return [row + step for step in range(row % (WIDTH + 1))]


def dataset(blocks, rows):
    ids = [range(start, start + rows) for start in range(0, blocks * rows, rows)]
    return ray.data.from_arrow(
        [pa.table({"id": part, "tokens": [tokens_of(row) for row in part]}) for part in ids]
    )


def pad(source, options, *, batch_format="pyarrow", **ray_options):
    transform = Transform(source=SCRIPT, output="arrow" if batch_format == "pyarrow" else "numpy")
    return source.map_batches(
        transform, fn_args=[options], batch_format=batch_format, **ray_options
    ).take_all()


def assert_each_row_once(rows, count):
    found = sorted((row["id"], list(row["padded"])) for row in rows)
    assert found == [(row, (tokens_of(row) + [-1] * WIDTH)[:WIDTH]) for row in range(count)]


def assert_one_state_a_worker(rows, calls):
    """A new state would count its calls from 1 again."""
    seen = {(row["pid"], row["call"]) for row in rows}
    assert len(seen) == calls
    assert max(call for _, call in seen) > 1
