-- NumPy's file of one array: a Tensor, or Strings for fixed-width text.
local call = require("tensorops.call")
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local native = require("tensorops.native")

local C, strings, tensor = native.C, classes.strings, classes.tensor

---@type tensorops.Format
return {
  extensions = { "npy" },

  load = function(path, common)
    local numbers, text = tensor.slots(1), strings.slots(1)
    call.checked(C.tops_load_npy, path, common, numbers, text)
    if numbers[0] == nil then
      return strings.adopt(text[0])
    end
    return tensor.adopt(numbers[0])
  end,

  save = function(path, value)
    if tensor.is(value) then
      call.checked(C.tops_save_npy, path, tensor.handle(value, "the value"))
    elseif strings.is(value) then
      call.checked(C.tops_save_npy_strings, path, strings.handle(value, "the value"))
    else
      entry.fail("npy holds one Tensor or Strings, got %s", class.phrase(value))
    end
  end,
}
