local T = require("tensorops")
local support = require("spec.support")

local python = os.getenv("TENSOROPS_PYTHON") or ""

describe("npy beside NumPy", function()
  local path = support.temp_folder()

  if python == "" then
    pending("needs TENSOROPS_PYTHON to name a Python with NumPy")
    return
  end

  -- Gives the number of arrays that NumPy wrote or found right.
  local function numpy(action)
    local command = "%s spec/files/numpy_arrays.py %s %s 2>&1"
    local quote = support.shell_quote
    local pipe = assert(io.popen(command:format(quote(python), action, quote(path()))))
    local output = pipe:read("*a")
    pipe:close()
    return (assert(tonumber(output), output))
  end

  support.each_device(function(device)
    it("reads every dtype, byte order, layout and version, and NumPy reads the copies", function()
      local count = numpy("write")
      for number = 0, count - 1 do
        T.save(path(number .. ".copy.npy"), T.load(path(number .. ".npy"), { device = device }))
      end
      assert.equal(count, numpy("check"))
    end)
  end)
end)
