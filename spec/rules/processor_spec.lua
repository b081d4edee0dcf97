-- Both facts are settled when a process starts, so each spec starts its own.
local T = require("tensorops")
local kernels = require("spec.support.kernels")
local support = require("spec.support")

local function run(setting, script)
  local line = ("%s luajit -e %s 2>&1"):format(setting, support.shell_quote(script))
  local pipe = assert(io.popen(line))
  local out = pipe:read("*a")
  pipe:close()
  return out
end

describe("the CPU's vector instructions #cpu", function()
  local folder = support.temp_folder()

  local function results_with(level, name)
    local path = folder(level .. ".safetensors")
    local script = ([[
      local named = {}
      for i, x in ipairs(require("spec.support.kernels").%s(100)) do
        named[tostring(i)] = x
      end
      require("tensorops").save(%q, named)
    ]]):format(name, path)
    assert.equal("", run("TENSOROPS_SIMD=" .. level, script))
    return T.load(path)
  end

  for name in pairs(kernels) do
    it("give the bits that plain ones do: " .. name, function()
      local expected = results_with("plain", name)
      assert.is_not_nil(expected["1"])
      for _, level in ipairs({ "avx2", "avx512" }) do
        local found = results_with(level, name)
        for key, x in pairs(expected) do
          assert.same_bits(x, found[key])
        end
      end
    end)
  end
end)

describe("the CPU's threads #cpu", function()
  local function threads_after(calls)
    local script = calls
      .. [[ print(io.open("/proc/self/status"):read("*a"):match("Threads:%s*(%d+)"))]]
    return run("OMP_NUM_THREADS=4", script)
  end

  it("are not started by small calls", function()
    local calls = [[for _, call in pairs(require("spec.support.kernels")) do call(2) end]]
    assert.equal("1\n", threads_after(calls))
  end)

  it("are started by a large one", function()
    assert.equal("4\n", threads_after([[require("tensorops").ones({ 10 ^ 6 })]]))
  end)
end)
