-- Writes an operand of arithmetic into a `tops_operand`.
local class = require("tensorops.class")
local classes = require("tensorops.classes")
local entry = require("tensorops.entry")
local operands = require("tensorops.operands")
local scalar = require("tensorops.scalar")

local ragged, tensor = classes.ragged, classes.tensor

---Numbers, alone or in tables, adopt the dtype of the tensors that they meet.
---@alias tensorops.Operand tensorops.Tensor|tensorops.Ragged|tensorops.Scalar|any[]

---@param slot any
---@param value any
---@param name string
---@param home tensorops.Home
return function(slot, value, name, home)
  slot.tensor, slot.ragged, slot.adopts = nil, nil, false
  if tensor.is(value) then
    slot.tensor = tensor.handle(value, name)
  elseif ragged.is(value) then
    slot.ragged = ragged.handle(value, name)
  elseif type(value) == "table" then
    slot.tensor, slot.adopts = operands.handle(value, name, home), true
  elseif scalar.sort_of(value) then
    slot.number, slot.is_boolean = scalar.to_c(value, name), type(value) == "boolean"
  else
    local message = "%s must be a Tensor, a Ragged, a number or a table, got %s"
    entry.fail(message, name, class.phrase(value))
  end
end
