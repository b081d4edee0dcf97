-- Draws the program of a seed. Each op in ops/ adds a call to a chain, and models its results.
local new_chain = require("spec.programs.chain")

local OPS_IN_A_CHAIN = 5
-- The chance of each budget. The largest cross the tiles of both devices, and wake threads.
local BUDGETS = { { 0.002, 150000 }, { 0.015, 6000 }, { 0.2, 300 }, { 0.5, 40 }, { 1, 8 } }

local generate = { ops = {}, names = {} }

-- stylua: ignore
local FAMILIES = {
  "make", "dense", "elementwise", "folds", "order", "ragged", "padding", "sparse",
  "sparse_algebra", "products", "forest", "retrieval", "text",
}
for _, family in ipairs(FAMILIES) do
  for name, op in pairs(require("spec.programs.ops." .. family)) do
    assert(not generate.ops[name], name)
    generate.ops[name], generate.names[#generate.names + 1] = op, name
  end
end
table.sort(generate.names)

local methods = {}
for _, name in ipairs(generate.names) do
  local kind = name:match("^(%a+):") or "T"
  methods[kind] = methods[kind] or {}
  table.insert(methods[kind], name)
end

local function add(chain, name)
  chain.op = name
  generate.ops[name](chain)
end

local function draw_budget(chain)
  local draw = chain.random:fraction()
  for _, row in ipairs(BUDGETS) do
    if draw < row[1] then
      return row[2]
    end
  end
end

-- Most ops are methods of the result before them.
function generate.program(seed)
  local chain = new_chain(seed)
  chain.budget, chain.origin = draw_budget(chain), ("program(%d)"):format(seed)
  for _ = 1, OPS_IN_A_CHAIN do
    local last = chain.pool[#chain.pool]
    add(chain, chain:pick(last and chain:chance(0.7) and methods[last.kind] or generate.names))
  end
  return chain
end

-- One op, on new operands.
function generate.call(name, seed, budget)
  local chain = new_chain(seed, budget)
  chain.origin = ("call(%q, %d, %d)"):format(name, seed, budget)
  add(chain, name)
  return chain
end

return generate
