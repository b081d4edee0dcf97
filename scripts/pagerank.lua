-- Ranks the vertices of a directed graph, from an edge list or a Matrix Market file, by PageRank.
local T = require("tensorops")

local TOLERANCE = 1e-10 -- of the total change in the ranks, which sum to 1
local COMPRESSIONS = { gz = "", bz2 = "", xz = "", zst = "" }

local function usage()
  io.stderr:write("usage: tensorops pagerank.lua FILE [--top 10] [--damping 0.85] [--unweighted]")
  io.stderr:write(" [--device cuda]\n")
  os.exit(2)
end

local arguments, paths, unweighted = { ... }, {}, false
local options = { top = "10", damping = "0.85", device = "cpu" }
while #arguments > 0 do
  local word = table.remove(arguments, 1)
  local name = word:match("^%-%-([^=]*)")
  if word == "--unweighted" then
    unweighted = true
  elseif options[name] then
    options[name] = word:match("=(.*)") or table.remove(arguments, 1) or usage()
  else
    paths[#paths + 1] = name and usage() or word
  end
end
local file, device = paths[1], options.device
local top, damping = tonumber(options.top) or 0, tonumber(options.damping) or -1
if #paths ~= 1 or not (top >= 1 and top % 1 == 0 and damping >= 0 and damping < 1) then
  usage()
end

local function require_that(condition, problem)
  if not condition then
    io.stderr:write(("pagerank: %s: %s\n"):format(file, problem))
    os.exit(1)
  end
end

-- By its extension, or by its first word if that can be read twice, unlike a pipe's.
local function is_matrix_market()
  local stream = io.open(file)
  local word = stream and stream:seek("set") and stream:read(14)
  return word == "%%MatrixMarket" or file:lower():gsub("%.(%w+)$", COMPRESSIONS):find("%.mtx$")
end

-- Gives the id of each vertex, and each edge's source, target and weight, if it has one.
local function load_graph()
  if is_matrix_market() then
    local matrix = T.load(file, { format = "mtx", device = device }):to_coo()
    local rows, columns = matrix.shape[1], matrix.shape[2]
    require_that(rows == columns, ("the matrix must be square, not %s by %s"):format(rows, columns))
    local ids = T.arange(0, rows, 1, { device = device })
    return ids, matrix.indices[0], matrix.indices[1], matrix.values
  end
  -- Edge lists come under many extensions, and their ids may have gaps.
  local edges = T.load(file, { format = "edges", device = device })
  local ids, ends = T.concat({ edges.rows, edges.cols }):unique()
  return ids, ends:rows(0, #edges.rows), ends:rows(#edges.rows, #ends), edges.values
end

local ids, sources, targets, weights = load_graph()
local count = #ids
require_that(count > 0, "the graph has no vertices")

-- Row v has the share of its rank that each other vertex passes to v.
local links = T.sparse.from_edges(targets, sources, {
  values = weights and not unweighted and weights:abs():astype("float64") or nil,
  shape = { count, count },
})
local outgoing = links:sum(0)
require_that(outgoing:sum() < math.huge, "the weights must be finite; try --unweighted")
local shares = links:scale({ cols = T.where(outgoing:gt(0), damping / outgoing, 0) })

-- What follows no link, by a jump or from a vertex that has none, is spread evenly.
local ranks, iterations = T.full({ count }, 1 / count, { device = device }), 0
repeat
  local passed = shares:matmul(ranks)
  local previous = ranks
  ranks, iterations = passed + (1 - passed:sum()) / count, iterations + 1
-- The change is at most 2 * damping ^ iterations, even where rounding hides that.
until (ranks - previous):abs():sum() < TOLERANCE or 2 * damping ^ iterations < TOLERANCE

local best, places = ranks:topk(math.min(top, count))
print(("%d vertices, %d edges, %d iterations on %s"):format(count, links.nnz, iterations, device))
for i, id in ipairs(ids:take(places):to_table()) do
  print(("%-10s %.4e"):format(tostring(id + 0LL):sub(1, -3), best[i - 1])) -- less the LL
end
