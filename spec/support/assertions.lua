-- Assertions about errors and tensors, added to busted's `assert`.
local T = require("tensorops")
local array = require("spec.support.array")
local luassert = require("luassert")
local memory = require("spec.support.memory")
local say = require("say")

-- `find_fault` takes the assertion's arguments, and describes what is wrong or gives nil.
local function register(name, find_fault)
  luassert:register("assertion", name, function(state, arguments)
    local fault = find_fault(unpack(arguments, 1, arguments.n))
    state.failure_message = fault
    return fault == nil
  end, "assertion.described", "assertion.described")
end
say:set("assertion.described", "")

local function mentions(text, word)
  if type(word) == "number" then
    local digits = ("%.16g"):format(word):gsub("%p", "%%%0")
    return text:find("%f[%d-]" .. digits .. "%f[%D]")
  end
  return text:find(word, 1, true)
end

-- assert.refuses(call, word...): the function fails with an error at one of its own lines, which
-- has each word (a number must stand whole), and leaks nothing. It must not end in a tail call.
register("refuses", function(call, ...)
  collectgarbage()
  local used = memory.used()
  local ok, message = pcall(call)
  if ok then
    return "expected an error, but the call worked"
  end
  local caller = debug.getinfo(call, "S")
  local file, line, text = tostring(message):match("^(.-):(%d+): (.*)$")
  line = tonumber(line)
  if file ~= caller.short_src or line < caller.linedefined or line > caller.lastlinedefined then
    return "the error is not at the caller's line: " .. tostring(message)
  end
  for _, word in ipairs({ ... }) do
    if not mentions(text, word) then
      return ("the error does not mention %q: %s"):format(word, text)
    end
  end
  local leaked = memory.used() > used and memory.settled() - used or 0
  return leaked > 0 and ("%d bytes leaked after: %s"):format(leaked, text) or nil
end)

local function describe(a)
  return ("%s [%s]"):format(a.dtype, table.concat(a.shape, ", "))
end

local function element_in_hex(a, position)
  local width = array.ELEMENT_BYTES[a.dtype]
  local element = a.bytes:sub(position * width + 1, (position + 1) * width)
  return "0x" .. ("%02x"):rep(width):format(element:reverse():byte(1, width))
end

-- assert.same_bits(expected, actual): one dtype, shape and bytes. Each is a tensor or an array.
register("same_bits", function(expected, actual)
  expected = T.type(expected) and array.from_tensor(expected) or expected
  actual = T.type(actual) and array.from_tensor(actual) or actual
  if describe(expected) ~= describe(actual) then
    return ("expected %s, got %s"):format(describe(expected), describe(actual))
  end
  if expected.bytes == actual.bytes then
    return nil
  end
  local at = 1
  while expected.bytes:byte(at) == actual.bytes:byte(at) do
    at = at + 1
  end
  local position = math.floor((at - 1) / array.ELEMENT_BYTES[actual.dtype])
  local wanted, found = element_in_hex(expected, position), element_in_hex(actual, position)
  return ("element %d of %s is %s, not %s"):format(position, describe(actual), found, wanted)
end)

-- assert.close(expected, actual, tolerance): a tensor's elements are those of a flat list, to
-- within the tolerance times one more than their size.
register("close", function(expected, actual, tolerance)
  local found = array.numbers(actual:to("cpu"):astype("float64"))
  if #found ~= #expected then
    return ("expected %d elements, got %d"):format(#expected, #found)
  end
  for i, wanted in ipairs(expected) do
    local is_close = math.abs(found[i] - wanted) <= tolerance * (1 + math.abs(wanted))
    if not is_close then
      return ("element %d of %s is %.17g, not %.17g"):format(
        i - 1,
        describe(actual),
        found[i],
        wanted
      )
    end
  end
end)
