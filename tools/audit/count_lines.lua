-- Prints the table of coverage, from gcov's listings on standard input and the folder that
-- load_marked.lua wrote in. Writes the stretches that did not run to a file, the longest first.
local lua_folder, missed_path = arg[1], arg[2]

---@type table<string, table<integer, boolean>> for each file, whether each line that counts ran
local files = {}

---@param path string
---@param line string
---@param has_run boolean
local function note(path, line, has_run)
  local lines, number = files[path] or {}, assert(tonumber(line))
  files[path], lines[number] = lines, lines[number] or has_run
end

local function read_gcov()
  local path
  for text in io.lines() do
    local count, line, rest = text:match("^ *([^:]+): *(%d+):(.*)")
    if line == "0" and rest:find("^Source:") then
      path = rest:match(".*/(core/.*)")
    elseif path and count and count ~= "-" then
      note(path, line, count:find("%d") ~= nil)
    end
  end
end

---@param name string
---@param has_run boolean
local function read_places(name, has_run)
  for place in io.lines(lua_folder .. "/" .. name) do
    local path, line = place:match("(.*):(%d+)")
    note(path, line, has_run)
  end
end

local function print_folders()
  local names, ran, all = {}, {}, {}
  for path, lines in pairs(files) do
    local folder = path:match("^lua/%a+/[%w_]+/") or path:match(".*/")
    for _, name in ipairs({ path:match("^%a+/") .. " in all", folder }) do
      if not all[name] then
        names[#names + 1], ran[name], all[name] = name, 0, 0
      end
      for _, has_run in pairs(lines) do
        ran[name], all[name] = ran[name] + (has_run and 1 or 0), all[name] + 1
      end
    end
  end
  table.sort(names)
  for _, name in ipairs(names) do
    print(
      ("%-28s %6d of %6d %6.1f%%"):format(name, ran[name], all[name], 100 * ran[name] / all[name])
    )
  end
end

local function write_missed()
  local stretches = {}
  for path, lines in pairs(files) do
    local open
    for line = 1, table.maxn(lines) do
      if lines[line] then
        open = nil
      elseif lines[line] == false then
        if not open then
          open = { place = path .. ":" .. line, size = 0 }
          stretches[#stretches + 1] = open
        end
        open.size, open.last = open.size + 1, line
      end
    end
  end
  table.sort(stretches, function(a, b)
    return a.size > b.size or a.size == b.size and a.place < b.place
  end)
  local file = assert(io.open(missed_path, "w"))
  for _, stretch in ipairs(stretches) do
    file:write(("%d %s-%d\n"):format(stretch.size, stretch.place, stretch.last))
  end
  file:close()
end

read_gcov()
read_places("statements", false)
read_places("ran", true)
print_folders()
write_missed()
