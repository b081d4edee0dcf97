-- Edge lists, as SNAP and NetworkX write them.
local call = require("tensorops.call")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local fields = require("tensorops.files.fields")
local native = require("tensorops.native")
local operands = require("tensorops.operands")
local words = require("tensorops.words")

local C, sparse, tensor = native.C, classes.sparse, classes.tensor

---@param matrix tensorops.Sparse
---@return table<string, tensorops.Tensor>
local function edges_of(matrix)
  local coo = #matrix.shape == 2 and matrix:to_coo()
  if not coo or #coo.indices ~= 2 then
    local shape = words.shape(matrix.shape)
    entry.fail("edges holds a Sparse with 2 axes, both sparse, but this one is %s", shape)
  end
  ---@cast coo tensorops.Sparse
  return { rows = coo.indices[0], cols = coo.indices[1], values = coo.values }
end

---@type tensorops.Format
return {
  extensions = { "edges", "edgelist" },

  load = function(path, common)
    local rows, cols, values = tensor.slots(1), tensor.slots(1), tensor.slots(1)
    call.checked(C.tops_load_edges, path, common, rows, cols, values)
    return {
      rows = tensor.adopt(rows[0]),
      cols = tensor.adopt(cols[0]),
      values = values[0] ~= nil and tensor.adopt(values[0]) or nil,
    }
  end,

  save = function(path, value)
    local edges = sparse.is(value) and edges_of(value) or value
    fields.check(edges, "edges", { "rows", "cols", "values" }, "Sparse")
    local cpu = operands.home({})
    local rows, cols = operands.ids(edges.rows, "rows", cpu), operands.ids(edges.cols, "cols", cpu)
    local values = edges.values ~= nil and operands.handle(edges.values, "values", cpu) or nil
    call.checked(C.tops_save_edges, path, rows, cols, values)
  end,
}
