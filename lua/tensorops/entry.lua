-- The way in and out of the library. Every public function runs inside a wrapper made here, so an
-- op neither states its own name nor counts stack levels, and may end in a tail call.
local entry = {}

local FOLDER = debug.getinfo(1, "S").source:match("^.*/")

---@type table<function, string>
local names = setmetatable({}, { __mode = "k" })

-- A linked list of what the running ops must not lose to the collector.
---@type table?
local kept

---Whether a stack frame runs the library's own Lua code.
---@param frame debuginfo
---@return boolean
function entry.is_internal(frame)
  return frame.source:sub(1, #FOLDER) == FOLDER
end

---Raises an error at the caller's line, under the name of the op that the caller asked for.
---@param message string A format, if more arguments follow.
---@param ... any
function entry.fail(message, ...)
  if select("#", ...) > 0 then
    message = message:format(...)
  end
  kept = nil
  local level, name = 2, nil
  local frame = debug.getinfo(level, "Sf")
  while frame and (frame.what == "C" or entry.is_internal(frame)) do
    name = names[frame.func] or name
    level = level + 1
    frame = debug.getinfo(level, "Sf")
  end
  error(name and name .. ": " .. message or message, level)
end

---Keeps a value alive until the running op returns. A local variable would not: compiled code
---forgets it after its last use, while C may still be reading what it owns.
---@generic V
---@param value V
---@return V
function entry.keep(value)
  kept = { value, kept }
  return value
end

---@param kept_before table?
---@param ... any
local function leave(kept_before, ...)
  kept = kept_before
  return ...
end

---As `select(count + 1, ...)`, which LuaJIT compiles only for a constant.
---@param count integer
---@return any
local function item_after(count, a, b, c, d, e, f, g)
  return count == 0 and a
    or count == 1 and b
    or count == 2 and c
    or count == 3 and d
    or count == 4 and e
    or count == 5 and f
    or count == 6 and g
end

---Makes a function public. It may take up to six arguments.
---@generic F: function
---@param name string
---@param op F
---@param check_first? fun(first: any, name: string) Judges the first argument, such as `self`.
---@return F
function entry.publish(name, op, check_first)
  local signature = debug.getinfo(op, "u")
  local arity = signature.isvararg and 6 or signature.nparams
  local function public(a, b, c, d, e, f, g)
    if check_first then
      check_first(a, name)
    end
    -- A surplus value is let through, since it may be the second result of another op.
    local surplus = item_after(arity, a, b, c, d, e, f, g)
    if surplus and type(surplus) ~= "cdata" then
      entry.fail("too many arguments; a shape, a list or options go in one table, such as {2, 3}")
    end
    return leave(kept, op(a, b, c, d, e, f))
  end
  names[public] = name
  return public
end

return entry
