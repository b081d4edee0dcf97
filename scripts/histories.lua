-- Turns a ratings log into the inputs of a sequential recommender: each user's latest items in time
-- order, as left-padded batches of like length with masks, and packed into full rows.
local T = require("tensorops")

local KEPT, BATCH_SIZE, ROW_LENGTH = 50, 32, 256

local function usage()
  io.stderr:write("usage: tensorops histories.lua FILE OUT_DIR ")
  io.stderr:write("[--device cuda] [--columns USER,ITEM,TIME]\n")
  os.exit(2)
end

local arguments, paths, flags = { ... }, {}, { device = "cpu", columns = "" }
while #arguments > 0 do
  local word = table.remove(arguments, 1)
  local flag = word:match("^%-%-([^=]*)")
  if flags[flag] then
    flags[flag] = word:match("=(.*)") or table.remove(arguments, 1) or usage()
  else
    paths[#paths + 1] = word:find("^%-") and usage() or word
  end
end
if #paths ~= 2 then
  usage()
end
local file, folder, device = paths[1], paths[2], flags.device

local function check(condition, message, ...)
  if not condition then
    io.stderr:write(file, ": ", message:format(...):gsub("%c", "?"), "\n")
    os.exit(1)
  end
  return condition
end

-- A first row with a number in it is no header, and the columns are then column1, column2, ...
check(assert(io.open(file)):seek(), "the log is read more than once, so it cannot be a pipe")
local csv = { format = "csv", header = false, dtypes = "string", rows = 1 }
local is_regular, first = pcall(function()
  return T.chunks(file, csv)()
end)
csv.header = nil
for _, cells in pairs(is_regular and first or {}) do
  if tonumber(cells[0]) then
    csv.header = false
  end
end
local names = check(select(2, T.chunks(file, csv)()), "there are no ratings")

local function column_for(synonyms)
  for word in synonyms:gmatch("%S+") do
    for _, name in ipairs(names) do
      if name:lower():gsub("%W", ""):gsub("id$", "") == word then
        return name
      end
    end
  end
end
local user = column_for("user customer visitor reviewer")
local item = column_for("item movie product book track asin isbn")
local time = column_for("timestamp datetime date time ts")
if flags.columns ~= "" then
  user, item, time = flags.columns:match("^(.-),(.-),(.*)$")
elseif csv.header == false and #names == 4 then
  user, item, time = names[1], names[2], names[4] -- as in MovieLens, where the rating is third
end
check(user and item and time, "pass --columns USER,ITEM,TIME, out of %s", table.concat(names, ","))

-- Ids are read as text, so that any will do and 007 is not 7.
csv.columns, csv.dtypes = { user, item, time }, { [user] = "string", [item] = "string" }
csv.rows, csv.device = nil, device
local log = T.load(file, csv)
-- A date's digits sort in time order only if they run from the year down, within one time zone.
if T.type(log[time]) == "Strings" then
  local digits, zone = {}, nil
  for i, text in log[time]:each() do
    local rest = text:match("^%d%d%d%d%p%d%d%p%d%d(.*)")
    rest = rest and rest:gsub("^[T ]%d%d:[%d:.]+", "")
    zone = zone or rest and not rest:find("^ %d") and rest
    check(rest and rest == zone, "%q is not like 2018-09-24 14:27:30, in one time zone", text)
    digits[i + 1] = text:sub(1, #text - #rest):gsub("%D", "")
  end
  log[time] = digits
else
  check(not log[time]:isnan():any(), "a cell of %s is empty", time)
end

-- Items count from 1, which leaves 0 for the padding. Ratings at one time keep the log's order.
local items, places = log[item]:unique()
local item_ids = places:astype("int32"):to(device) + 1
local histories, users = T.ragged.group_by(log[user], item_ids, { order_by = log[time] })
check(users[0] ~= "" and items[0] ~= "", "a cell of %s is empty", users[0] == "" and user or item)
local recent = histories:truncate(KEPT, { keep = "last" })

local batches, count, plain_steps, bucketed_steps = {}, 0, 0, 0
for batch, user_ids in recent:batches({ max_tokens = BATCH_SIZE * KEPT }) do
  local mask = batch:mask({ side = "left" })
  batches["items_" .. count] = batch:pad({ side = "left" })
  batches["mask_" .. count], batches["users_" .. count] = mask, user_ids
  count, bucketed_steps = count + 1, bucketed_steps + mask:size()
end
for batch in recent:batches({ size = BATCH_SIZE }) do
  plain_steps = plain_steps + batch:mask():size()
end
local packed = recent:pack(ROW_LENGTH)

if os.execute("mkdir -p -- '" .. folder:gsub("'", [['\'']]) .. "'") ~= 0 then
  error("cannot make the folder " .. folder, 0)
end
T.save(
  folder .. "/items.txt",
  items:take(T.arange(-1, #items), { fill = "" }),
  { format = "lines" }
)
T.save(folder .. "/users.txt", users, { format = "lines" })
T.save(folder .. "/batches.npz", batches)
T.save(folder .. "/packed.npz", packed)

local steps = #recent.values
local function waste(name, padded_steps, shape)
  print(("%-9s %5.2f%% padding, in %s"):format(name, 100 * (1 - steps / padded_steps), shape))
end
print(("log       %d rows, %d users, %d items"):format(#item_ids, #users, #items))
print(("kept      %d steps, the last %d of each user, on %s"):format(steps, KEPT, recent.device))
waste("plain", plain_steps, ("batches of %d users"):format(BATCH_SIZE))
waste(
  "bucketed",
  bucketed_steps,
  ("%d batches of at most %d steps"):format(count, BATCH_SIZE * KEPT)
)
waste("packed", packed.values:size(), ("%d rows of %d"):format(#packed.values, ROW_LENGTH))
