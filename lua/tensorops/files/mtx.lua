-- Matrix Market: a Sparse for coordinates, and a Tensor for an array.
local args = require("tensorops.args")
local call = require("tensorops.call")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")

local C, sparse, tensor = native.C, classes.sparse, classes.tensor

local SYMMETRIES = {
  general = C.TOPS_MTX_GENERAL,
  symmetric = C.TOPS_MTX_SYMMETRIC,
  ["skew-symmetric"] = C.TOPS_MTX_SKEW_SYMMETRIC,
  hermitian = C.TOPS_MTX_HERMITIAN,
}

local c_options = native.ctype("tops_mtx_options")

---@type tensorops.Format
return {
  extensions = { "mtx" },
  save_options = { "symmetry", "pattern" },

  load = function(path, common)
    local coordinates, array = sparse.slots(1), tensor.slots(1)
    call.checked(C.tops_load_mtx, path, common, coordinates, array)
    if coordinates[0] == nil then
      return tensor.adopt(array[0])
    end
    return sparse.adopt(coordinates[0])
  end,

  save = function(path, value, options)
    local chosen = c_options()
    chosen.symmetry = args.choice(options.symmetry, "symmetry", SYMMETRIES, SYMMETRIES.general)
    chosen.pattern = args.boolean(options.pattern, "pattern")
    if sparse.is(value) then
      call.checked(C.tops_save_mtx_sparse, path, sparse.handle(value, "the value"), chosen)
    elseif tensor.is(value) then
      call.checked(C.tops_save_mtx, path, tensor.handle(value, "the value"), chosen)
    else
      entry.fail("mtx holds one Sparse or Tensor, got %s", class.phrase(value))
    end
  end,
}
