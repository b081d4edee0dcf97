-- Lua names its choices, but a C program can pass any number for one.
local C = require("tensorops.native").C
local T = require("tensorops")
local call = require("tensorops.call")
local collector = require("tensorops.collector")
local ffi = require("ffi")

describe("a number that is no constant of its enum", function()
  local values = {
    ids = T.tensor({ 0 }, "int32"),
    x = T.ones({ 1, 1 }),
    r = T.ragged({ { 1 } }),
    f = T.tree.from_parents({ -1 }),
    words = T.strings({ "a" }),
  }

  local function handle(name)
    return values[name][collector.HANDLE]
  end

  local function refuses(noun, c_function, ...)
    assert.equal(("there is no %s numbered 99"):format(noun), call.attempt(c_function, ...))
  end

  it("is refused among options", function()
    for field, noun in pairs({ side = "side", layout = "layout", keep = "end to keep" }) do
      local options = ffi.new("tops_pad_options", { [field] = 99 })
      refuses(noun, C.tops_ragged_pad, handle("r"), options, nil, nil)
      refuses(noun, C.tops_ragged_unpad, handle("r"), handle("x"), options, nil)
    end
    local patch = ffi.new("tops_patch_options", { depth = 2, weights = 99 })
    refuses("kind of weights", C.tops_forest_tree2col, handle("f"), handle("x"), patch, nil)
    local ids, options = handle("ids"), ffi.new("tops_sparse_options", { duplicates = 99 })
    refuses("rule for duplicates", C.tops_sparse_from_edges, ids, ids, nil, nil, options, nil)
  end)

  it("is refused as an argument", function()
    refuses("side", C.tops_tensor_searchsorted, handle("ids"), handle("ids"), 99, nil)
    refuses("unit", C.tops_strings_lengths, handle("words"), 99, nil)
    refuses("index dtype", C.tops_tensor_to_csr, handle("x"), 99, nil)
    refuses("reduction", C.tops_tensor_reduce, handle("x"), 99, nil, false, nil)
    refuses("scan", C.tops_tensor_scan, handle("x"), 99, nil, nil)
    refuses("op", C.tops_tensor_map, 99, nil, nil)
  end)
end)
