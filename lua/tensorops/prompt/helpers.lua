-- The functions that only the prompt has.
local T = require("tensorops")
local class = require("tensorops.class")
local entry = require("tensorops.entry")
local process = require("libtensorops_process")
local words = require("tensorops.words")

local helpers = {}

local GUIDE = [[
?T.concat or help(x.pad) explains a function, a value or a name. Tab completes.
time(f, ...) times a call. _ is the last value, and a final ; keeps it unprinted.
Ctrl-C stops a statement, Ctrl-R searches the history, and Ctrl-D leaves.]]

---@param what any
---@return string
local function explanation(what)
  local reference = require("tensorops.reference")
  local found = reference.find(what)
  if found then
    return reference.text(found)
  elseif rawequal(what, helpers.help) or rawequal(what, helpers.time) then
    return GUIDE
  end
  if type(what) == "string" then
    -- Of a variable that is not there, as in the manual's `x:pad`, the method's name is enough.
    local key = what:match("^%l.*[.:]([%w_]+)$")
    if key then
      return explanation(key)
    end
    local known = {}
    for i, member in ipairs(reference.all()) do
      known[i] = what:find("[.:]") and member.name or member.key
    end
    error(
      ("there is no help for %s; %s"):format(words.quote(what), words.suggestion(what, known)),
      0
    )
  end
  error(
    ("help knows only what is part of tensorops, got %s; help() lists it"):format(
      class.phrase(what)
    ),
    0
  )
end

---Prints what a function, a value or a name is, or with no argument what there is to ask about.
---@param ... any
function helpers.help(...)
  local text = select("#", ...) > 0 and explanation((...))
    or require("tensorops.reference").overview():gsub("\n*$", "\n\n", 1) .. GUIDE
  io.stdout:write((text:gsub("\n*$", "\n", 1)))
end

---@param start number
---@param ... any
---@return any ...
local function report_since(start, ...)
  T.synchronize()
  local amount, unit = process.seconds() - start, "s"
  for _, smaller in ipairs({ "ms", "µs" }) do
    if amount < 1 then
      amount, unit = amount * 1000, smaller
    end
  end
  io.stdout:write((amount < 100 and "%.3g %s\n" or "%.0f %s\n"):format(amount, unit))
  return ...
end

---Calls a function, prints how long it and its work on the GPUs took, and gives its results.
---@param job function
---@param ... any Its arguments.
---@return any ...
function helpers.time(job, ...)
  if type(job) ~= "function" then
    local message = "time: expected a function, as in time(function() return x:sum() end), got %s"
    entry.fail(message, class.phrase(job))
  end
  T.synchronize()
  return report_since(process.seconds(), job(...))
end

return helpers
