local folder = require("spec.support.folder")
local run = require("spec.rules.calls.run")
local support = require("spec.support")

local COMPILE = "${CC:-cc} -shared -fPIC -O1 -D_GNU_SOURCE -Icore -Wl,-z,nodelete "
  .. "spec/rules/calls/failing.c -o %s"

describe("a failed allocation", function()
  local path = support.temp_folder()

  local function starve(device, size, most)
    assert.equal(0, os.execute(COMPILE:format(folder.quote(path("failing.so")))))
    local output = run(path(), "starve", device, size, path("failing.so"), most)
    assert.matches("^%d%d%d%d+ allocations failed\n$", output)
  end

  support.each_device(function(device)
    it("is an error that loses nothing, at every point of every op", function()
      starve(device, 6)
    end)

    it("is the same in the code for larger values #slow", function()
      starve(device, 9000, 8)
    end)
  end)

  support.with_gpu(function(device)
    -- Nothing else may use the GPU meanwhile.
    for filler, who in pairs({ tensors = "its own values", driver = "another library" }) do
      it(("is the same when %s really filled the memory #huge"):format(who), function()
        assert.matches("^[1-9]%d* calls ran out\n$", run(path(), "fill", device, filler))
      end)
    end
  end)
end)
