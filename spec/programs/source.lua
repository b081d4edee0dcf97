-- Plain data as Lua source. A model that a step has named stands for its variable.
local source = {}

-- Longer lists are not written out.
local LONGEST = 70

source.DEVICE = { variable = "device" }

local function of_number(x)
  if x ~= x then
    return "0 / 0"
  elseif math.abs(x) == math.huge then
    return x > 0 and "1 / 0" or "-1 / 0"
  end
  return ("%.17g"):format(x)
end

local function of_table(value, set_aside)
  if value.variable then
    return value.variable
  elseif value.re then
    return ("complex(%s, %s)"):format(of_number(value.re), of_number(value.im))
  elseif
    set_aside
    and #value > LONGEST
    and not (type(value[1]) == "table" and value[1].variable)
  then
    return set_aside(value)
  end
  local items, fields = {}, {}
  for i, item in ipairs(value) do
    items[i] = source.of(item, set_aside)
  end
  for key in pairs(value) do
    fields[#fields + 1] = type(key) == "string" and key or nil
  end
  table.sort(fields)
  for _, key in ipairs(fields) do
    items[#items + 1] = key .. " = " .. source.of(value[key], set_aside)
  end
  return #items == 0 and "{}" or "{ " .. table.concat(items, ", ") .. " }"
end

-- set_aside(list), if given, keeps a long list and gives the source that finds it.
function source.of(value, set_aside)
  if type(value) == "number" then
    return of_number(value)
  elseif type(value) == "string" then
    return ("%q"):format(value)
  end
  return type(value) == "table" and of_table(value, set_aside) or tostring(value)
end

return source
