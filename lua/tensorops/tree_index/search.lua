-- Beam search in a retrieval index.
local args = require("tensorops.args")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local operands = require("tensorops.operands")
local ragged_of_ids = require("tensorops.ragged.make").of_ids

local C = native.C
local ragged, tensor, tree_index = classes.ragged, classes.tensor, classes.tree_index
local descent = class.define("Descent", "tops_descent")
local search_options = native.ctype("tops_search_options")

---@class tensorops.TreeIndex
local TreeIndex = tree_index.methods

---Gives a score for each of the nodes, which are `[Q, C]` with 0 for none.
---@alias tensorops.Score fun(queries: any, nodes: tensorops.Tensor): tensorops.TensorLike

---@class tensorops.SearchOptions
---@field k? integer How many items to give for each query; 10 by default.
---@field beam? integer How many inner nodes to keep in a layer; 200 by default, or k if more.
---@field score? tensorops.Score Called once a layer with the queries and nodes, to score them.
---@field exclude? tensorops.Ragged|integer[][] The items that each query must not find.

local OPTIONS = { "k", "beam", "score", "exclude" }
local DEFAULT_K, DEFAULT_BEAM = 10, 200

---@param options tensorops.SearchOptions
---@param index tensorops.TreeIndex
---@return any
local function to_search_options(options, index)
  local k = args.positive(options.k, "k", DEFAULT_K)
  local beam = options.beam == nil and (k > DEFAULT_BEAM and k or DEFAULT_BEAM) or options.beam
  local exclude = options.exclude
  if type(exclude) == "table" then
    exclude = ragged_of_ids(exclude, "exclude", index.device)
  end
  local excluded = exclude ~= nil and ragged.handle(exclude, "exclude") or nil
  return search_options(k, args.positive(beam, "beam"), excluded)
end

---@param score tensorops.Score
---@param queries any
---@param nodes tensorops.Tensor
---@return any handle
local function call_score(score, queries, nodes)
  local home = { device = nodes.device }
  local ok, scores = pcall(score, queries, nodes)
  if not ok then
    entry.fail("score failed: %s", tostring(scores))
  end
  return operands.handle(scores, "the result of score", home)
end

---@param index tensorops.TreeIndex
---@param queries any
---@param options tensorops.SearchOptions
---@return tensorops.Tensor, tensorops.Tensor
local function search_by_score(index, queries, options)
  if type(options.score) ~= "function" then
    entry.fail("score must be a function, got %s", class.phrase(options.score))
  end
  queries = ragged.is(queries) and queries or operands.tensor(queries, "queries", index)
  local settings = to_search_options(options, index)
  local reached = descent.make(C.tops_descent_start, tree_index.handle(index), #queries, settings)
  while C.tops_descent_nodes(descent.handle(reached)) ~= nil do
    local nodes = tensor.share(C.tops_descent_nodes(descent.handle(reached)))
    local scores, above = call_score(options.score, queries, nodes), reached
    reached = descent.make(C.tops_descent_step, descent.handle(above), scores)
    above:free()
  end
  return tensor.make_pair(C.tops_descent_results, descent.handle(reached))
end

---Finds each query's best items, going down from each layer's best nodes to their children.
---A node's score is by default the inner product of its vector and the query.
---```lua
---local index = T.tdm.build({ { 0, 1 }, { 9, 9 }, { 1, 0 }, { 8, 9 } })
---index:search({ { 1, 0 } }, { k = 2 }) --> { { 1, 3 } }, { { 9, 8 } }
---```
---@param queries tensorops.TensorLike|tensorops.Ragged `[Q, width]`; with `score`, any Q rows.
---@param options? tensorops.SearchOptions
---@return tensorops.Tensor items `[Q, k]`, best first and ties to the lower id, filled with -1.
---@return tensorops.Tensor scores The same shape, filled with -inf.
function TreeIndex:search(queries, options)
  options = args.options(options, OPTIONS)
  if options.score ~= nil then
    return search_by_score(self, queries, options)
  end
  local rows, settings = operands.handle(queries, "queries", self), to_search_options(options, self)
  return tensor.make_pair(C.tops_tree_index_search, tree_index.handle(self), rows, settings)
end
