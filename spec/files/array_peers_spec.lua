-- Loads what array_peers.py writes, and saves copies for it to check.
local T = require("tensorops")
local support = require("spec.support")
local with_python = require("spec.support.python")

describe("arrays beside their peers #peers", function()
  local path = support.temp_folder()

  with_python(function(python)
    support.each_device(function(device)
      -- `copy` gets each file's value, and a function that gives the path for a copy's extension.
      local function exchange(kind, copy)
        local names = python("spec/files/array_peers.py", kind, "write", path())
        for name in names:gmatch("%S+") do
          copy(T.load(path(name), { device = device }), function(extension)
            return path(name .. "." .. extension)
          end)
        end
        assert.matches("%S", names)
        assert.equal(names, python("spec/files/array_peers.py", kind, "check", path()))
      end

      it("agree with NumPy on npy of every dtype, byte order, layout and version", function()
        exchange("npy", function(array, copy)
          T.save(copy("npy"), array)
        end)
      end)

      it("agree with NumPy and the safetensors package on tables of tensors", function()
        exchange("tables", function(tensors, copy)
          T.save(copy("npz"), tensors)
          T.save(copy("deflated.npz"), tensors, { compress = true })
          T.save(copy("safetensors"), tensors)
          T.save(copy("nested.safetensors"), { outer = tensors, note = "text" })
        end)
      end)

      it("agree with SciPy on every sparse layout", function()
        exchange("sparse", function(s, copy)
          T.save(copy("npz"), s)
          T.save(copy("npy"), s:to_dense())
          T.save(copy("safetensors"), s:to_coo())
        end)
      end)
    end)
  end)
end)
