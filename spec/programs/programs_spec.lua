-- Random programs, against a model in plain Lua. run.lua takes any other range of seeds.
local T = require("tensorops")
local command = require("spec.support.command")
local generate = require("spec.programs.generate")
local reference = require("tensorops.reference")
local report = require("spec.programs.report")
local support = require("spec.support")

-- stylua: ignore
local LEFT_OUT = {
  ["draws numbers, which spec/tensor/random_spec.lua and spec/tdm/sample_spec.lua judge"] = {
    "T.rand", "T.randn", "T.randint", "T.seed", "TreeIndex:sample",
  },
  ["reads or writes outside the process, as spec/files and spec/pictures test"] = {
    "T.load", "T.save", "T.chunks", "T.show",
  },
  ["computes no value"] = {
    "T.devices", "T.memory", "T.set_progress", "T.set_threads", "T.synchronize", "free",
  },
  ["is how results are read"] = { "T.type", "Tensor:data", "Strings:to_table" },
  ["is a loop over v[i], or a comparison of ops that are drawn"] = { "each", "T.allclose" },
}

local function assert_passes(chain, device)
  local script = report.failure(chain, device, {})
  if script then
    error("\n" .. script, 0)
  end
end

describe("random programs", function()
  support.each_device(function(device)
    it("give what the model does", function()
      for seed = 1, 500 do
        assert_passes(generate.program(seed), device)
      end
    end)

    it("do so for an unknown token among the words, and a beam as wide as the items", function()
      assert_passes(generate.program(49730), device)
      assert_passes(generate.program(85976), device)
    end)

    it("do so in every op, on operands of several tiles #slow", function()
      for seed, name in ipairs(generate.names) do
        assert_passes(generate.call(name, seed, 20000), device)
      end
    end)
  end)

  it("call every public op, but for those left out with a reason", function()
    local is_called, is_left_out, wrong = {}, {}, {}
    for _, name in ipairs(generate.names) do
      for seed = 1, 20 do
        local last = table.remove(generate.call(name, seed, 8).steps)
        is_called[name] = last and last.op == name
        if is_called[name] then
          break
        end
      end
      wrong[#wrong + 1] = not is_called[name] and name or nil
    end
    for _, names in pairs(LEFT_OUT) do
      for _, name in ipairs(names) do
        is_left_out[name] = true
      end
    end
    for _, entry in
      ipairs(reference.select(function(entry)
        return entry.kind == "function" or entry.kind == "method"
      end))
    do
      local has_reason = is_left_out[entry.name] or is_left_out[entry.key]
      wrong[#wrong + 1] = is_called[entry.name] == has_reason and entry.name or nil
    end
    assert.same({}, wrong)
  end)

  it("are shared among processes and threads by run.lua", function()
    local run = command({ "spec/programs/run.lua", "cpu", "501", "520", "3x2" })
    assert.matches("^20 programs of %d+ steps ran, and 0 failed\n$", run.out)
    assert.equal(0, run.status)
  end)

  it("are printed by run.lua if their process dies #slow", function()
    local line = "ulimit -c 0; ulimit -t 1; bin/tensorops spec/programs/run.lua cpu 1 9999999"
    local pipe = assert(io.popen(("(%s) 2>/dev/null; echo $?"):format(line)))
    local out = pipe:read("*a")
    pipe:close()
    assert.matches("^%-%- a process died\n%-%- it was in program%(%d+%)\n.* 1 failed\n1\n$", out)
    assert(loadstring((out:gsub("[^\n]*\n1\n$", ""))))()
  end)
end)

-- Each spoils a function of T, in a way that some programs should notice.
local FAULTS = {}

FAULTS["a wrong last element, only in long results"] = function(concat, parts, axis)
  local joined = concat(parts, axis)
  if axis and T.type(joined) == "Tensor" and joined:size() > 100 then
    local flat = joined:reshape({ -1 })
    flat:rows(#flat - 1):assign(flat:rows(#flat - 1):logical_not())
  end
  return joined
end

FAULTS["a wrong dtype"] = function(concat, parts, axis)
  local joined = concat(parts, axis)
  return axis and joined.dtype == "int16" and joined:astype("int32") or joined
end

FAULTS["a wrong structure"] = function(concat, parts, axis)
  local joined = concat(parts, axis)
  return T.type(joined) == "Ragged" and joined:truncate(2) or joined
end

FAULTS["an error"] = function(concat, parts, axis)
  assert(axis ~= -1, "no last axis")
  return concat(parts, axis)
end

FAULTS["a write to an operand"] = function(concat, parts, axis)
  local joined = concat(parts, axis)
  if axis and T.type(joined) == "Tensor" then
    parts[1]:assign(0)
  end
  return joined
end

describe("random programs, against a library with", function()
  local concat = T.concat

  after_each(function()
    T.concat = concat
  end)

  for name, fault in pairs(FAULTS) do
    it(name .. ", give a short script that fails until it is mended", function()
      function T.concat(...)
        return fault(concat, ...)
      end
      local script
      for seed = 1, 3000 do
        script = script or report.failure(generate.program(seed), "cpu", {})
      end
      assert.is_string(script)
      assert.is_true(select(2, script:gsub("\n", "")) <= 16 and #script < 3000, script)
      assert.is_false(pcall(assert(loadstring(script))))
      T.concat = concat
      assert(loadstring(script))()
    end)
  end
end)
