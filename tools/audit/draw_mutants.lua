-- Draws breaks, writes each into the C files under core/ behind the switch of mutant.h, and lists
-- them. It takes the folders in turn, any line that can be broken, and any way to break that line.
local count, seed = tonumber(arg[1]), tonumber(arg[2])

local FOLDERS =
  { "core", "core/ops", "core/primitives", "core/cpu", "core/io", "core/text", "core/exchange" }

-- A pattern, and what replaces it. The formatter puts spaces around binary operators alone.
local SWAPS = {
  { " <%f[%s]", " <=" },
  { " <=", " <" },
  { " >%f[%s]", " >=" },
  { " >=", " >" },
  { " ==", " !=" },
  { " !=", " ==" },
  { " &&", " ||" },
  { " ||", " &&" },
  { " %+%f[%s]", " -" },
  { " %-%f[%s]", " +" },
  { " %*%f[%s]", " +" },
  { " [+-] 1%f[^%w.]", "" },
  { "%f[%w_.]0%f[^%w.]", "1" },
  { "%f[%w_]true%f[^%w_]", "false" },
  { "%f[%w_]false%f[^%w_]", "true" },
  { "%f[%w_]least%(", "greatest(" },
  { "%f[%w_]greatest%(", "least(" },
}

local COMPILES = "${CC:-cc} -fsyntax-only -D_GNU_SOURCE -DTOPS_VERSION='\"\"' -fopenmp -Icore "
  .. "-Werror=int-conversion -x c %s 2>/dev/null"

---@class audit.File
---@field path string
---@field source string
---@field code string the source, with blanks for comments, strings and directives
---@field breaks audit.Break[]

---@class audit.Site
---@field file audit.File
---@field first integer
---@field last integer
---@field kind "condition"|"value"|"statement"

---@class audit.Break
---@field site audit.Site
---@field number integer
---@field text string what stands in place of the site

---@param text string
---@return string
local function blank(text)
  return (text:gsub("[^\n]", " "))
end

---@param source string
---@return string
local function code_of(source)
  local code = source:gsub("\\.", "  "):gsub("/%*.-%*/", blank):gsub("'.'", "'_'")
  code = code:gsub('"[^"\n]*"', blank):gsub("%f[^\n%z]#[^\n]*", blank)
  return code
end

---The last position before the first of `stops` that is outside brackets.
---@param code string
---@param at integer
---@param stops string a pattern
---@return integer?
local function run_until(code, at, stops)
  while at <= #code and not code:find("^" .. stops, at) do
    local opener = code:sub(at, at)
    if opener:find("[)}]") then
      return nil
    end
    local pair = ({ ["("] = "^%b()()", ["{"] = "^%b{}()" })[opener]
    at = pair and code:match(pair, at) or at + 1
  end
  return at - 1
end

---What can be broken in the statement that starts at a position.
---@param code string
---@param at integer
---@return string? kind, integer? first, integer? last
local function site_at(code, at)
  at = code:match("^} else ()", at) or code:match("^else ()", at) or at
  local word, first, after = code:match("^(%a+) ()%b()()", at)
  if word == "if" or word == "while" then
    return "condition", first + 1, after - 2
  elseif word == "for" then
    first = code:find(";", first, true) + 1
    return "condition", first, run_until(code, first, ";")
  elseif word == "switch" or code:find("^[^\n?]*:[ {]*\n", at) or not code:find("^[%a_*(]", at) then
    return nil
  end
  first = code:match("^return ()", at) or code:match("^[%w_]+ [%w_ *]+ =%s+()[^{%s]", at)
  if first then
    return "value", first, run_until(code, first, "[,;]")
  elseif not code:find("^[%w_]+ [%w_*{]", at) and not code:find("^else\n", at) then
    local last = run_until(code, at, ";")
    return "statement", at, last and last + 1
  end
end

---@param site audit.Site
---@return string[]
local function variants_of(site)
  local text = site.file.source:sub(site.first, site.last)
  local code = site.file.code:sub(site.first, site.last)
  local variants = { site.kind == "statement" and ";" or site.kind == "condition" and "0" or nil }
  for _, swap in ipairs(SWAPS) do
    for first, after in code:gmatch("()" .. swap[1] .. "()") do
      variants[#variants + 1] = text:sub(1, first - 1) .. swap[2] .. text:sub(after)
    end
  end
  return variants
end

---@param folder string
---@return audit.Site[]
local function sites_in(folder)
  local sites = {}
  for path in assert(io.popen(("LC_ALL=C ls %s/*.[ch]"):format(folder))):lines() do
    local source = path == "core/mutant.h" and "" or assert(io.open(path)):read("*a")
    local file = { path = path, source = source, code = code_of(source), breaks = {} }
    for at in file.code:gmatch("[;{})e]%s*\n +()%f[%S]") do
      local kind, first, last = site_at(file.code, at --[[@as integer]])
      local site = { file = file, kind = kind, first = first, last = last }
      if last and last >= first and variants_of(site)[1] then
        sites[#sites + 1] = site
      end
    end
  end
  return sites
end

---@param file audit.File
local function write_breaks(file)
  local breaks, text = { unpack(file.breaks) }, file.source
  table.sort(breaks, function(a, b)
    return a.site.first > b.site.first
  end)
  for _, broken in ipairs(breaks) do
    local site = broken.site
    local form = site.kind == "statement" and "{ if (mutant_is_on(%d)) { %s } else { %s } }"
      or "(mutant_is_on(%d) ? (%s) : (%s))"
    local switch = form:format(broken.number, broken.text, text:sub(site.first, site.last))
    text = text:sub(1, site.first - 1) .. switch .. text:sub(site.last + 1)
  end
  local out = assert(io.open(file.path, "w"))
  out:write(breaks[1] and '#include "mutant.h"\n' or "", text)
  out:close()
end

---Draws until a break compiles.
---@param sites audit.Site[]
---@param number integer
---@return audit.Break
local function draw(sites, number)
  while true do
    local site = table.remove(sites, math.random(#sites))
    local variants, file = variants_of(assert(site, "no line is left to break")), site.file
    table.insert(
      file.breaks,
      { site = site, number = number, text = variants[math.random(#variants)] }
    )
    write_breaks(file)
    if os.execute(COMPILES:format(file.path)) == 0 then
      return file.breaks[#file.breaks]
    end
    table.remove(file.breaks)
    write_breaks(file)
  end
end

local sites = {}
for i, folder in ipairs(FOLDERS) do
  sites[i] = sites_in(folder)
end
math.randomseed(assert(seed))
for number = 1, assert(count) do
  local broken = draw(sites[(number - 1) % #FOLDERS + 1], number)
  local site, source = broken.site, broken.site.file.source
  local _, line = source:sub(1, site.first):gsub("\n", "")
  local change = source:sub(site.first, site.last) .. " --> " .. broken.text
  print(("%d %s:%d: %s"):format(number, site.file.path, line + 1, (change:gsub("%s+", " "))))
end
