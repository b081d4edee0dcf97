-- What to put in the place of a valid argument. A spoiler has a `name`, a `value`, and `fits`: the
-- declared types that allow it. A number fits "any[]", as a tensor with no axes.
local T = require("tensorops")
local entry = require("tensorops.entry")
local ffi = require("ffi")

local CLASSES = {}
for _, class in pairs(require("tensorops.classes")) do
  CLASSES[class.name] = class
end

local cycle = {}
cycle[1] = cycle

local INTEGER, NUMBER = { "integer", "number", "any[]" }, { "number", "any[]" }
local STRING, TABLE = { "string" }, { "table" }

local CONSTANTS = {
  { "nil", nil, { "nil" } },
  { "true", true, { "boolean", "any[]" } },
  { "false", false, { "boolean", "any[]" } },
  { "0", 0, INTEGER },
  { "-1", -1, INTEGER },
  { "-7", -7, INTEGER },
  { "1LL", 1LL, INTEGER },
  { "2^40 + 1", 2 ^ 40 + 1, INTEGER },
  { "2^62", 2 ^ 62, INTEGER },
  { "2^63 - 1", 0x7fffffffffffffffLL, INTEGER },
  { "-2^63", -2 ^ 63, INTEGER },
  { "2^63", 2 ^ 63, NUMBER },
  { "2^64 - 1", 0xffffffffffffffffULL, {} },
  { "1e308", 1e308, NUMBER },
  { "1.5", 1.5, NUMBER },
  { "NaN", 0 / 0, NUMBER },
  { "inf", math.huge, NUMBER },
  { "-inf", -math.huge, NUMBER },
  { "2i", 2i, { "ffi.cdata*", "any[]" } },
  { "NULL, which equals nil", ffi.cast("void *", 0), { "nil" } },
  { "a struct", ffi.new("struct { int a; }"), {} },
  { '""', "", STRING },
  { '"1"', "1", STRING },
  { "control characters", "%s\0\27\255", STRING },
  { "a function", os.clock, { "function" } },
  { "a file", io.stdout, {} },
  { "{}", {}, TABLE },
  { "{ {} }", { {} }, TABLE },
  { "{ 'a' }", { "a" }, TABLE },
  { "{ a = 1 }", { a = 1 }, TABLE },
  { "a list with a gap", { 1, nil, 1, [9] = 1 }, TABLE },
  { "a table within itself", cycle, TABLE },
}

local function scaled(factor, term)
  return function(x)
    return x:real():astype("float64") * factor + term
  end
end

-- Each keeps a tensor's type. Those marked hold no ids.
local OF_TENSORS = {
  { "with fractions", scaled(1, 0.5), holds_no_ids = true },
  { "of NaN", scaled(1, 0 / 0), holds_no_ids = true },
  { "of 1e30", scaled(0, 1e30), holds_no_ids = true },
  { "of -7", scaled(0, -7) },
  { "of 2^40 + 1", scaled(0, 2 ^ 40 + 1) },
  { "of 2^62", scaled(0, 2 ^ 62) },
}
for _, change in ipairs({
  { "astype", "bool" },
  { "astype", "uint8" },
  { "astype", "bfloat16" },
  { "astype", "complex128" },
  { "rows", 0, 0 },
  { "rows", 1 },
  { "unsqueeze", 0 },
  { "unsqueeze", -1 },
  { "take", 0 },
}) do
  OF_TENSORS[#OF_TENSORS + 1] = {
    ("after %s(%s)"):format(change[1], table.concat(change, ", ", 2)),
    function(x)
      return x[change[1]](x, unpack(change, 2))
    end,
  }
end

-- A second reference, which the call may free.
local shared = entry.publish("shared", function(value)
  local class = CLASSES[T.type(value)]
  return class.share(class.handle(value))
end)

-- Gives the spoilers for an argument. Some are marked `is_freed`, `is_moved` or `holds_no_ids`.
return function(valid, scope)
  local spoilers, type_name = {}, T.type(valid)
  local function add(name, value, fits, more)
    spoilers[#spoilers + 1] = setmetatable({ name = name, value = value, fits = fits }, {
      __index = more,
    })
  end
  for _, constant in ipairs(CONSTANTS) do
    add(unpack(constant, 1, 3))
  end
  for _, name in ipairs({ "x", "r", "csr", "f", "index", "words", "vocab" }) do
    add(name, shared(scope[name]), { T.type(scope[name]) })
  end
  if type_name then
    local freed = shared(valid)
    freed:free()
    add("freed", freed, { type_name }, { is_freed = true })
  end
  if type_name and CLASSES[type_name].methods.to and #T.devices() > 1 then
    local moved = valid:to(valid.device == "cpu" and "cuda" or "cpu")
    add("on the other device", moved, { type_name }, { is_moved = true })
  end
  for _, change in ipairs(type_name == "Tensor" and valid.ndim > 0 and OF_TENSORS or {}) do
    add(change[1], change[2](valid), { type_name }, change)
  end
  return spoilers
end
