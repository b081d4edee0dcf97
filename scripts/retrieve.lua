-- Recommends items from a ratings log through a tree index, and compares that with brute force.
local T = require("tensorops")
local ffi = require("ffi")

local TOP, FEATURES, ROUNDS = 10, 64, 2
local SCORES_AT_ONCE = 2 ^ 26 -- by brute force
local ROUNDING = 1e-6 -- of a float32 score, which is at most 1

local function usage()
  io.stderr:write("usage: tensorops retrieve.lua FILE [--beams 10,20,50,100,200,400] [--seed 0]")
  io.stderr:write(" [--columns USER,ITEM] [--device cuda]\nA beam is at least 10.\n")
  os.exit(2)
end

local arguments, paths = { ... }, {}
local flags = { beams = "10,20,50,100,200,400", seed = "0", columns = "", device = "cpu" }
while #arguments > 0 do
  local word = table.remove(arguments, 1)
  local flag = word:match("^%-%-([^=]*)")
  if flags[flag] then
    flags[flag] = word:match("=(.*)") or table.remove(arguments, 1) or usage()
  else
    paths[#paths + 1] = word:find("^%-") and usage() or word
  end
end
if #paths ~= 1 then
  usage()
end
local file, device = paths[1], flags.device
local seed, beams = tonumber(flags.seed:match("^%d+$") or usage()), {}
for word in (flags.beams .. ","):gmatch("(.-),") do
  local beam = tonumber(word:match("^%d+$") or 0)
  beams[#beams + 1] = beam >= TOP and beam or usage()
end

local function check(condition, message, ...)
  if not condition then
    io.stderr:write(file, ": ", message:format(...):gsub("%c", "?"), "\n")
    os.exit(1)
  end
  return condition
end

-- os.clock would add up the time of all the threads.
ffi.cdef("int clock_gettime(int clock, long *seconds_and_nanoseconds);")
local MONOTONIC, clock = 1, ffi.new("long[2]")
local function milliseconds()
  T.synchronize()
  ffi.C.clock_gettime(MONOTONIC, clock)
  return tonumber(clock[0]) * 1e3 + tonumber(clock[1]) / 1e6
end

local function timed(job)
  local start = milliseconds()
  local result = job()
  return result, milliseconds() - start
end

local function name_with(names, synonyms)
  for word in synonyms:gmatch("%S+") do
    for _, name in ipairs(names) do
      if name:lower():gsub("%W", ""):gsub("id$", "") == word then
        return name
      end
    end
  end
end

-- Gives the user and the item of each rating, each numbered from 0.
local function load_ratings()
  -- Ids are read as text, so that any will do. A first row with a number in it is no header.
  check(assert(io.open(file)):seek(), "the log is read more than once, so it cannot be a pipe")
  local csv = { format = "csv", header = false, dtypes = "string", rows = 1 }
  local first = check(T.chunks(file, csv)(), "there are no ratings")
  csv.header = nil
  for _, cells in pairs(first) do
    if tonumber(cells[0]) then
      csv.header = false
    end
  end
  local names = check(select(2, T.chunks(file, csv)()), "there are no ratings")
  local user, item = name_with(names, "user customer"), name_with(names, "item movie product")
  if not (user and item) then
    user, item = names[1], names[2]
  end
  if flags.columns ~= "" then
    user, item = flags.columns:match("^(.-),(.*)$")
  end
  check(user and item, "pass --columns USER,ITEM, out of %s", table.concat(names, ","))

  csv.columns, csv.rows = { user, item }, nil
  local log = T.load(file, csv)
  local function numbered(name)
    local distinct, ids = log[name]:unique()
    check(distinct[0] ~= "", "a cell of %s is empty", name)
    return ids:to(device)
  end
  return numbered(user), numbered(item)
end

local function column(vector)
  return vector:unsqueeze(1)
end

-- Who rated what, however often and however well.
local counts = T.sparse.from_edges(load_ratings()):to_csr()
local rated = counts:with_values(T.ones({ counts.nnz }, { dtype = "float32", device = device }))
local users, items = rated.shape[1], rated.shape[2]
local user_degrees, item_degrees = column(rated:sum(1)), rated:sum(0)

-- A round takes the vectors to the users and back, so items with the same raters grow alike.
local normalised = rated / user_degrees:sqrt() / item_degrees:sqrt()
local transposed = normalised:transpose()
local vectors = T.randn({ items, FEATURES }, { seed = seed, dtype = "float32", device = device })
for _ = 1, ROUNDS do
  vectors = transposed:matmul(normalised:matmul(vectors)) --[[@as tensorops.Tensor]]
end
vectors = vectors / column(vectors:norm(1))
local queries = rated:matmul(vectors) --[[@as tensorops.Tensor]] / user_degrees
local k = math.min(TOP, items)

local function brute_force()
  local parts, by_feature, step = {}, vectors:transpose(), math.ceil(SCORES_AT_ONCE / items)
  for start = 0, users - 1, step do
    local scores = queries:rows(start, math.min(start + step, users)):matmul(by_feature)
    parts[#parts + 1] = select(2, scores:topk(k, 1))
  end
  return T.concat(parts)
end

local function scores_of(found)
  return (vectors:take(found) * queries:unsqueeze(1)):sum(2)
end

local index, build_time = timed(function()
  return T.tdm.build(vectors, { seed = seed })
end)
brute_force() -- the first product opens a library
index:search(queries, { k = k }) -- and on a GPU the first search loads its kernel
local best, brute_time = timed(brute_force)
-- Items with the same raters have one vector, so any that ties with the last of the best is right.
-- Their sums may be split at different places, and so differ in the last bits.
local last_of_best = column(scores_of(best):min(1)) - ROUNDING

print(("%d ratings, %d users, %d items on %s"):format(rated.nnz, users, items, device))
print(("index of %d nodes built in %.1f ms"):format(#index.vectors - 1, build_time))
print(("%-12s %9s %10s"):format("search", "recall@" .. k, "ms"))
print(("%-12s %9.4f %10.2f"):format("brute force", 1, brute_time))
for _, beam in ipairs(beams) do
  local found, time = timed(function()
    return index:search(queries, { k = k, beam = beam })
  end)
  local recall = scores_of(found):ge(last_of_best):sum() / (users * k)
  print(("%-12s %9.4f %10.2f"):format("beam " .. beam, recall, time))
end
