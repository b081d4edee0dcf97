-- Usage: luajit spoil.lua DEVICE [LOG], in an empty folder.
-- Spoils each argument of each valid call in turn. Prints the faults, and then a count. LOG gets
-- every call before it is made, and then what came of it.
local T = require("tensorops")
local calls = require("spec.rules.calls.valid")
local outcome = require("spec.rules.calls.outcome")
local slots_of = require("spec.rules.calls.slots")
local spoilers_for = require("spec.rules.calls.spoilers")
local values = require("spec.rules.calls.values")

local device, log = arg[1], arg[2] and assert(io.open(arg[2], "w"))
local tried = 0

_G.print = function() end
io.stdout:setvbuf("line")
if log then
  log:setvbuf("no")
end

local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

local HOLD_IDS = set_of("ids lengths offsets counts indices crows parents edges info items")
local TAKE_FREED = set_of("free type")
-- They move what they are given, or only read it.
local TAKE_ANY_DEVICE = set_of("to free type save show tensor")

-- What works though the first signature does not say so, by op and place.
local ALSO_TAKEN = {
  ["mask value"] = "any", -- these two take the options of pad as they are
  ["unpad value"] = "any",
  ["matmul other"] = "Sparse",
  ["stack parts[1]"] = "Sparse",
  ["stack parts[2]"] = "Sparse",
  ["load missing"] = "Strings",
  ["chunks missing"] = "Strings",
}

local function fits(spoiler, slot, key)
  local also = ALSO_TAKEN[key .. " " .. slot.name]
  for _, type in ipairs(spoiler.fits) do
    if slot.types[type] or type == also or type == "nil" and slot.name == "axis" then
      return not (spoiler.holds_no_ids and HOLD_IDS[slot.name])
    end
  end
  return slot.types.any or also == "any"
end

local function report(call, label, fault)
  io.write(("%s with %s: %s\n"):format(call.text, label, fault))
end

-- Gives the error, if there was one.
local function try(call, op, arguments, label, name)
  tried = tried + 1
  if log then
    log:write(call.text, "\t", label, "\t")
  end
  local _, message = outcome.of(call.key, op, arguments)
  if log then
    log:write(message and message:gsub("^.-:%d+: ", "") or "works", "\n")
  end
  -- A kernel's fault shows only later, and spoils all that follows.
  local is_sound, problem = pcall(T.synchronize)
  if not is_sound then
    error(("%s with %s: %s"):format(call.text, label, problem))
  end
  local fault = message and outcome.fault_in(message, name and call.key)
  if fault then
    report(call, label, ("the error %s: %q"):format(fault, message))
  end
  return message
end

-- How many of the values, at any depth, are on the device under test.
local function count_on_device(value)
  local name, count = T.type(value), 0
  if name then
    return name ~= "Strings" and name ~= "Vocab" and value.device == device and 1 or 0
  end
  for _, item in pairs(type(value) == "table" and value or {}) do
    count = count + count_on_device(item)
  end
  return count
end

-- Queries that go to a script's own `score` may be anywhere too.
local function takes_any_device(call, slot)
  return TAKE_ANY_DEVICE[call.key] or slot.name == "queries" and call.text:find("score =")
end

-- What the error must say, "" for anything, or nil if the call may work.
local function words_due(call, slot, spoiler, arguments)
  if spoiler.is_freed and not TAKE_FREED[call.key] then
    return "freed"
  elseif spoiler.is_moved and not takes_any_device(call, slot) then
    return slot.valid.device == device and count_on_device(arguments) > 1 and "cuda" or nil
  end
  return not fits(spoiler, slot, call.key) and "" or nil
end

local function spoil_arguments(call)
  local scope = values(device, 6)
  local op, arguments, name = call.prepare(scope)
  for _, slot in ipairs(slots_of(name, arguments)) do
    for _, spoiler in ipairs(spoilers_for(slot.valid, scope)) do
      local label, words =
        slot.name .. " = " .. spoiler.name, words_due(call, slot, spoiler, arguments)
      local message = try(call, op, slot.with(spoiler.value), label, name)
      if words and not (message and message:find(words, 1, true)) then
        report(call, label, message and ("%q lacks %q"):format(message, words) or "is accepted")
      end
    end
  end
end

-- A dot for a colon drops `self`, and a colon for a dot adds the namespace.
local function swap_dot_and_colon(call)
  local op, arguments, name = call.prepare(values(device, 6))
  local namespace, mark = (name or ""):match("^(.*)([.:])")
  if mark == "." then
    table.insert(arguments, 1, T[namespace:match("%.(.*)")] or T)
  elseif not mark or T.type(table.remove(arguments, 1)) == T.type(arguments[1]) then
    return -- x.add(y) is y:add()
  end
  local message = try(call, op, arguments, "the other mark", name) or "is accepted"
  if not message:find(mark == "." and "with a dot" or "with a colon") then
    report(call, "the other mark", message)
  end
end

jit.off() -- compiled code would keep values alive
for _, call in ipairs(calls) do
  local before = outcome.bytes_held()
  spoil_arguments(call)
  swap_dot_and_colon(call)
  if outcome.bytes_held() ~= before then
    io.write(call.text, ": leaks\n")
  end
end
io.write(("%d wrong calls\n"):format(tried))
