local T = require("tensorops")
local run = require("spec.support.command")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")

local SCRIPT = "scripts/histories.lua"

-- stylua: ignore
local RATINGS = {
  { "2", "30", "4.0", "1500000300" },
  { "1", "20", "3.5", "1500000200" },
  { "2", "10", "5.0", "1500000100" },
  { "2", "20", "1.0", "1500000100" },
  { "1", "30", "2.0", "999999999" },
  { "3", "007", "2.0", "1500000000" },
}
local HISTORIES = { ["1"] = "30 20", ["2"] = "10 20 30", ["3"] = "007" }

local function as_log(header, line)
  local lines = { header }
  for _, rating in ipairs(RATINGS) do
    lines[#lines + 1] = line:gsub("$(%a+)", {
      user = rating[1],
      item = rating[2],
      rating = rating[3],
      time = rating[4],
      date = os.date("!%Y-%m-%dT%H:%M:%SZ", tonumber(rating[4])),
    })
  end
  return table.concat(lines, "\n") .. "\n"
end

local PLAIN = as_log("userId,movieId,rating,timestamp", "$user,$item,$rating,$time")

-- Each user's items, in the log's own ids, by the padded batches and by the packed rows.
local function saved_histories(folder)
  local users = T.load(folder .. "/users.txt", { format = "lines" })
  local items = T.load(folder .. "/items.txt", { format = "lines" })
  local function add(histories, user, item)
    local before = histories[users[user]]
    histories[users[user]] = (before and before .. " " or "") .. items[item]
  end

  local batches, padded, n = T.load(folder .. "/batches.npz"), {}, 0
  while batches["items_" .. n] do
    local mask, owners = batches["mask_" .. n]:to_table(), batches["users_" .. n]:to_table()
    for row, steps in ipairs(batches["items_" .. n]:to_table()) do
      for i, item in ipairs(steps) do
        assert(mask[row][i] == (item ~= 0), "the mask is not that of the items")
        assert(mask[row][i] or not mask[row][i - 1], "the padding is not on the left")
        if mask[row][i] then
          add(padded, owners[row], item)
        end
      end
    end
    n = n + 1
  end

  local rows, packed = T.load(folder .. "/packed.npz"), {}
  local steps = rows.values:reshape(-1):to_table()
  for i, user in ipairs(rows.sequence_ids:reshape(-1):to_table()) do
    if user ~= -1 then
      add(packed, user, steps[i])
    end
  end
  return padded, packed
end

-- The last 50 items of each user of a MovieLens file, in plain Lua.
local function latest_items(file)
  local by_user, position = {}, 0
  for user, item, time in support.read_file(file):gmatch("\n(%d+),(%d+),[%d.]+,(%d+)") do
    position, by_user[user] = position + 1, by_user[user] or {}
    table.insert(by_user[user], { item = item, order = time * 2 ^ 20 + position })
  end
  for user, ratings in pairs(by_user) do
    table.sort(ratings, function(a, b)
      return a.order < b.order
    end)
    for i, rating in ipairs(ratings) do
      ratings[i] = rating.item
    end
    by_user[user] = table.concat(ratings, " ", math.max(#ratings - 49, 1))
  end
  return by_user
end

describe(SCRIPT, function()
  local path = support.temp_folder()

  -- Checks the histories that the job saves, and gives the summary that it prints.
  local function check(expected, file, ...)
    local out = succeeds({ SCRIPT, file, path("it's out"), ... })
    assert.same({ expected, expected }, { saved_histories(path("it's out")) })
    return out
  end

  local function log(contents)
    return support.write_file(path("ratings.dat"), contents)
  end

  support.each_device(function(device)
    it("puts each user's items in time order, and ties in the log's", function()
      local summary = check(HISTORIES, log(PLAIN), "--device", device)
      assert.matches("6 rows, 3 users, 4 items", summary, 1, true)
      assert.matches("6 steps, the last 50 of each user, on " .. device, summary, 1, true)
      assert.matches("plain +33.33%%.*bucketed +33.33%%.*packed +97.66%%", summary)
    end)

    support.with_data("sequences/ml-latest-small_ratings.csv", function(file)
      it("finds the known figures of MovieLens", function()
        local summary = check(latest_items(file), file, "--device=" .. device)
        assert.matches("100836 rows, 610 users, 9724 items", summary, 1, true)
        assert.matches("26274 steps", summary, 1, true)
        local plain, bucketed, packed = summary:match("([%d.]+)%%.- ([%d.]+)%%.- ([%d.]+)%%")
        assert.is_true(tonumber(plain) > 4 * math.max(tonumber(bucketed), tonumber(packed)))
      end)
    end)
  end)

  for name, contents in pairs({
    ["colons and no header"] = as_log(nil, "$user::$item::$rating::$time"),
    ["tabs and no header"] = as_log(nil, "$user\t$item\t$rating\t$time"),
    ["other names in another order"] = as_log(
      "Time;Note;Product ID;customer",
      "$time;a;$item;$user"
    ),
    ["dates as text"] = as_log("user_id,item_id,date", "$user,$item,$date"),
    ["a title, a byte-order mark and CRLF"] = ("\239\187\191Ratings\n\n" .. PLAIN):gsub(
      "\n",
      "\r\n"
    ),
  }) do
    it("reads a log with " .. name, function()
      check(HISTORIES, log(contents))
    end)
  end

  it("orders dates by their digits, however each is punctuated", function()
    local lines = {
      "user,item,time",
      "1,d,2024-01-02 10:00:01Z",
      "1,c,2024-01-02T10:00:00.5Z",
      "1,b,2024-01-02T10:00:00Z",
      "1,a,2024/01/01T23:59Z",
    }
    check({ ["1"] = "a b c d" }, log(table.concat(lines, "\n")))
  end)

  it("reads the columns that it is told to", function()
    local named, unnamed = as_log("a,b,c", "$item,$time,$user"), as_log(nil, "$item,$user,5,$time")
    check(HISTORIES, log(named), "--columns", "c,a,b")
    check(HISTORIES, log(unnamed), "--columns=column2,column1,column4")
  end)

  it("reads ids that are not numbers, or too long for one", function()
    local long = "123456789012345678901"
    check({ A1 = "B0X 7", [long] = "7" }, log(("A1,7,5,2\nA1,B0X,5,1\n%s,7,5,1\n"):format(long)))
  end)

  it("names what is wrong with a log, and writes nothing", function()
    for contents, cause in pairs({
      ["user,item,time\n"] = "no ratings",
      ["who,what,time\n1,2,3\n"] = "--columns USER,ITEM,TIME, out of who,what,time",
      ["1,2,5\n"] = "--columns",
      ["user,item,time\n1,2,3\n,2,4\n"] = "user is empty",
      ["user,item,time\n1,2,3\n1,,4\n"] = "item is empty",
      ["user,item,time\n1,2,3\n1,2,\n"] = "time is empty",
      ["user,item,time\n1,2,01/02/2024\n"] = "01/02/2024",
      ["user,item,time\n1,2,2024-01-02 9:00\n"] = "9:00",
      ["user,item,time\n1,2,2024-01-02 09:00+01\n1,2,2024-01-02 08:00-05\n"] = "one time zone",
      ["user,item,time\n1,2,3\n1,2\n"] = "ratings.dat:3",
    }) do
      local result = run({ SCRIPT, log(contents), path("out") })
      assert.equal(1, result.status)
      assert.matches("ratings.dat", result.err, 1, true)
      assert.matches(cause, result.err, 1, true)
      assert.is_nil((io.open(path("out"))))
    end
  end)

  it("gives its usage for wrong arguments", function()
    for _, wrong in ipairs({ {}, { "a" }, { "a", "b", "--device" }, { "a", "b", "--x" } }) do
      local result = run({ SCRIPT, unpack(wrong) })
      assert.equal(2, result.status)
      assert.matches("^usage:", result.err)
    end
  end)
end)
