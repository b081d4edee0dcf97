-- The ops whose memory has a budget. `make` gives inputs whose largest tensor, or the result's,
-- has about so many elements.
local T = require("tensorops")

---@class bench.BudgetedOp
---@field name string
---@field budget "moves"|"sorts"
---@field make bench.Make
---@field call string an expression over T and the inputs

local STEPS, DEGREE, WIDTH = 64, 16, 1024

---@param shape integer[]
---@param device string
local function floats(shape, device)
  return T.rand(shape, { dtype = "float32", device = device })
end

---@param count integer
---@param top integer
---@param device string
local function ids(count, top, device)
  return T.randint(0, top, { count }, { dtype = "int32", device = device })
end

---@param elements integer
---@param each integer
local function count_of(elements, each)
  return math.ceil(elements / each)
end

---@alias bench.Make fun(elements: integer, device: string): table
---@type table<string, bench.Make>
local make = {}

function make.vector(elements, device)
  return { x = floats({ elements }, device) }
end

function make.repeats(elements, device)
  return { x = ids(elements, count_of(elements, DEGREE), device) }
end

function make.parts(elements, device)
  local parts = {}
  for width = 1, 13 do
    parts[width] = floats({ count_of(elements, 13 * 7), width }, device)
  end
  return { parts = parts }
end

function make.rows(elements, device)
  return { x = floats({ count_of(elements, DEGREE), DEGREE }, device) }
end

function make.sequences(elements, device)
  local lengths = ids(count_of(elements, STEPS), STEPS + 1, device)
  return { x = T.ragged.from_lengths(floats({ lengths:sum() }, device), lengths) }
end

function make.padded(elements, device)
  local count = count_of(elements, STEPS)
  return { x = floats({ count, STEPS }, device), lengths = ids(count, STEPS + 1, device) }
end

function make.mostly_zero(elements, device)
  return { x = (floats({ count_of(elements, WIDTH), WIDTH }, device) - 0.99):relu() }
end

function make.matrix(elements, device)
  return { x = make.mostly_zero(elements, device).x:to_csr() }
end

-- Three columns, as edges and as events have.
function make.columns(elements, device)
  local rows = count_of(elements, 3)
  local top = count_of(rows, DEGREE)
  return { a = ids(rows, top, device), b = ids(rows, top, device), x = floats({ rows }, device) }
end

function make.graph(elements, device)
  local edges = make.columns(elements, device)
  return { x = T.sparse.from_edges(edges.a, edges.b, { values = edges.x }) }
end

function make.coo(elements, device)
  return { x = make.graph(elements, device).x:to_coo() }
end

---@param inputs bench.Make
---@return bench.Make
local function with_ids(inputs)
  return function(elements, device)
    local x = inputs(elements, device).x
    return { x = x, ids = ids(#x, #x, device) }
  end
end

---@type bench.BudgetedOp[]
local ops = {}

---@param budget "moves"|"sorts"
---@param name string
---@param inputs bench.Make
---@param call string
local function add(budget, name, inputs, call)
  ops[#ops + 1] = { budget = budget, name = name, make = inputs, call = call }
end

add("moves", "concat", make.parts, "T.concat(parts, 1)")
add("moves", "split", make.rows, "x:split({ 1, 3, 5, 7 }, 1)")
add("moves", "take-rows", with_ids(make.rows), "x:take(ids)")
add("moves", "pad", make.sequences, "x:pad()")
add("moves", "unpad", make.padded, "T.unpad(x, lengths)")
add("moves", "take-sequences", with_ids(make.sequences), "x:take(ids)")
add("moves", "dense-to-coo", make.mostly_zero, "x:to_coo()")
add("moves", "dense-to-csr", make.mostly_zero, "x:to_csr()")
add("moves", "csr-to-dense", make.matrix, "x:to_dense()")
add("moves", "coo-to-csr", make.coo, "x:to_csr()")
add("moves", "csr-to-coo", make.graph, "x:to_coo()")
add("moves", "sparse-take", with_ids(make.graph), "x:take(ids)")
add("sorts", "sort", make.vector, "x:sort()")
add("sorts", "argsort", make.vector, "x:argsort()")
add("sorts", "unique", make.repeats, "x:unique()")
add("sorts", "group-by", make.columns, "T.ragged.group_by(a, x, { order_by = b })")
add("sorts", "edges-to-csr", make.columns, "T.sparse.from_edges(a, b, { values = x })")
add("sorts", "transpose", make.graph, "x:transpose()")

return ops
