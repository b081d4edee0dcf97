-- Loads what scipy_matrices.py writes, and saves copies for it to check.
local T = require("tensorops")
local support = require("spec.support")
local with_python = require("spec.support.python")

describe("mtx beside SciPy #peers", function()
  local path = support.temp_folder()

  with_python(function(python)
    support.each_device(function(device)
      it("reads every layout, field and symmetry, and SciPy reads the copies", function()
        local count = python("spec/files/scipy_matrices.py", "write", path())
        for number = 0, tonumber(count) - 1 do
          local source = path(number .. ".mtx")
          local field, symmetry = support.read_file(source):match("(%S+) (%S+)\n")
          local matrix = T.load(source, { device = device })
          T.save(path(number .. ".general.mtx"), matrix)
          local options = { symmetry = symmetry, pattern = field == "pattern" }
          T.save(path(number .. ".same.mtx"), matrix, options)
        end
        assert.equal(count, python("spec/files/scipy_matrices.py", "check", path()))
      end)
    end)
  end)
end)
