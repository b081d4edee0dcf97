-- Ranks the vertices of a directed graph, from an edge list or a Matrix Market file, by PageRank.
local T = require("tensorops")

local TOLERANCE = 1e-10 -- of the total change in the ranks, which sum to 1

local function usage()
  io.stderr:write("usage: tensorops pagerank.lua FILE [--top 10] [--damping 0.85] [--unweighted]")
  io.stderr:write(" [--format mtx|edges] [--device cuda]\n")
  os.exit(2)
end

local arguments, paths, unweighted = { ... }, {}, false
local options = { top = "10", damping = "0.85", format = "", device = "cpu" }
while #arguments > 0 do
  local word = table.remove(arguments, 1)
  local name = word:match("^%-%-([^=]*)")
  if word == "--unweighted" then
    unweighted = true
  elseif options[name] then
    options[name] = word:match("=(.*)") or table.remove(arguments, 1) or usage()
  else
    paths[#paths + 1] = word:find("^%-.") and usage() or word
  end
end
local file, format, device = paths[1], options.format, options.device
local top, damping = tonumber(options.top) or 0, tonumber(options.damping) or -1
if #paths ~= 1 or not (top >= 1 and top % 1 == 0 and damping >= 0 and damping < 1) then
  usage()
end
if format == "" then -- edge lists come under many extensions
  format = (file:lower() .. "."):find("%.mtx%.[^/]*$") and "mtx" or "edges"
elseif format ~= "mtx" and format ~= "edges" then
  usage()
end

local function warn(problem)
  io.stderr:write(("pagerank: %s: %s\n"):format(file, problem))
end

local function require_that(condition, problem)
  if not condition then
    warn(problem)
    os.exit(1)
  end
end

-- Gives the id of each vertex, and each edge's source, target and weight, if it has one.
local function load_graph()
  local graph = T.load(file, { format = format, device = device })
  if format == "mtx" then
    local matrix = graph:to_coo()
    local rows, columns = matrix.shape[1], matrix.shape[2]
    require_that(rows == columns, ("the matrix must be square, not %s by %s"):format(rows, columns))
    local ids = T.arange(0, rows, 1, { device = device })
    return ids, matrix.indices[0], matrix.indices[1], matrix.values
  end
  local ids, ends = T.concat({ graph.rows, graph.cols }):unique() -- the ids may have gaps
  return ids, ends:rows(0, #graph.rows), ends:rows(#graph.rows, #ends), graph.values
end

-- A walk follows an edge with a chance, which cannot be negative or complex.
local function sizes_of(weights)
  local sizes = weights:astype("complex128"):abs()
  require_that(sizes:sum() < math.huge, "the weights must be finite; try --unweighted")
  if sizes:ne(weights):any() then
    warn("some weights are negative or complex, and count by their absolute values")
  end
  return sizes
end

local ids, sources, targets, weights = load_graph()
local count = #ids
require_that(count > 0, "the graph has no vertices")

-- Row v has the share of its rank that each other vertex passes to v.
local links = T.sparse.from_edges(targets, sources, {
  values = weights and not unweighted and sizes_of(weights) or nil,
  shape = { count, count },
})
local outgoing = links:sum(0)
local shares = links / T.where(outgoing:gt(0), outgoing, 1) * damping

-- What follows no link, by a jump or from a vertex that has none, is spread evenly.
local ranks, iterations = T.full({ count }, 1 / count, { device = device }), 0
repeat
  local passed = shares:matmul(ranks)
  local previous = ranks
  ranks, iterations = passed + (1 - passed:sum()) / count, iterations + 1
-- The change is at most 2 * damping ^ iterations, even where rounding hides that.
until (ranks - previous):abs():sum() < TOLERANCE or 2 * damping ^ iterations < TOLERANCE

local function counted(number, one, many)
  return ("%d %s"):format(number, number == 1 and one or many or one .. "s")
end

local best, places = ranks:topk(math.min(top, count))
local size = counted(count, "vertex", "vertices") .. ", " .. counted(links.nnz, "edge")
print(("%s, %s on %s"):format(size, counted(iterations, "iteration"), device))
for i, id in ipairs(ids:take(places):to_table()) do
  print(("%-10s %.4e"):format(tostring(id + 0LL):sub(1, -3), best[i - 1])) -- less the LL
end
