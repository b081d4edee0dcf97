-- The way in and out of the library. Every public function runs inside a wrapper made here, so an
-- op neither states its own name nor counts stack levels, and may end in a tail call.
local entry = {}

local FOLDER = debug.getinfo(1, "S").source:match("^.*/")
---How the sources of the library's own Lua code start.
entry.FOLDER = FOLDER

---@type table<function, string>
local names = setmetatable({}, { __mode = "k" })
---@type table<function, function>
local ops = setmetatable({}, { __mode = "k" })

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

---Raises again an error that was caught within an op, and may not have come from `fail`.
---@param problem any
function entry.rethrow(problem)
  kept = nil
  error(problem, 0)
end

---Keeps a value alive until the running op returns. A local variable would not: compiled code
---forgets it after its last use, while C may still be reading what it owns.
---@generic V
---@param value V
---@return V
function entry.keep(value)
  if not (kept and rawequal(kept[1], value)) then
    kept = { value, kept }
  end
  return value
end

---Checks for an argument too many, and gives what `leave` restores.
---@param arity integer
---@return table?
local function enter(arity, a, b, c, d, e, f, g)
  -- LuaJIT compiles `select` only for a constant.
  local surplus = arity == 0 and a
    or arity == 1 and b
    or arity == 2 and c
    or arity == 3 and d
    or arity == 4 and e
    or arity == 5 and f
    or arity == 6 and g
  -- A surplus value is let through, since it may be the second result of another op.
  if surplus and type(surplus) ~= "cdata" then
    local advice = type(surplus) == "table" and "it has no use for the last table"
      or "a shape, a list or options go in one table, such as {2, 3}"
    entry.fail("too many arguments; %s", advice)
  end
  return kept
end

---@param kept_before table?
---@param ... any
local function leave(kept_before, ...)
  kept = kept_before
  return ...
end

-- Each op gets its own copy of this bytecode. The JIT compiler gives up on bytecode, not on
-- closures, so one op that it cannot compile would otherwise slow down all the rest.
local WRAPPER = string.dump(function(op, arity, check_first, name, before, after)
  return function(a, b, c, d, e, f, g)
    if check_first then
      check_first(a, name, b)
    end
    return after(before(arity, a, b, c, d, e, f, g), op(a, b, c, d, e, f))
  end
end)

---Makes a function public. It may take up to six arguments.
---@generic F: function
---@param name string
---@param op F
---@param check_first? fun(first: any, name: string, second: any) Judges `self`, or the like.
---@return F
function entry.publish(name, op, check_first)
  local signature = debug.getinfo(op, "u")
  local arity = signature.isvararg and 6 or signature.nparams
  local public = assert(load(WRAPPER))(op, arity, check_first, name, enter, leave)
  names[public], ops[public] = name, op
  return public
end

---Makes the errors within an op's iterator carry that op's name.
---@generic F: function
---@param name string
---@param iterator F
---@return F
function entry.iterator(name, iterator)
  names[iterator] = name
  return iterator
end

---The function that a public one wraps, or nil for anything else.
---@param public any
---@return function?
function entry.op_of(public)
  return ops[public]
end

return entry
