-- Runs steps on a device, and holds every result to its model.
local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local numbers = require("spec.programs.model.numbers")
local source = require("spec.programs.source")
local values = require("spec.programs.model.values")

local complex = ffi.typeof("complex")

-- For results that the model marks inexact. All others must be equal.
local TOLERANCES = { float16 = 2e-3, bfloat16 = 2e-2, float32 = 2e-5, float64 = 1e-11 }

local function slack(model, expected)
  local tolerance = model.scale and TOLERANCES[numbers.PARTS[model.dtype] or model.dtype] or 0
  return math.abs(expected) < math.huge and tolerance * ((model.scale or 0) + math.abs(expected))
    or 0
end

-- Unless the numbers agree, gives the source of a claim that the expression is the expected one.
local function dispute(model, expected, found)
  local allowed = slack(model, expected)
  if found == expected or math.abs(found - expected) <= allowed then
    return nil
  elseif expected ~= expected then
    return found == found and "@ ~= @" or nil
  end
  return allowed == 0 and "@ == " .. source.of(expected)
    or ("math.abs(@ - %s) <= %.3g"):format(source.of(expected), allowed)
end

local function dispute_lua(model, expected, found, path)
  if type(expected) == "table" and type(found) == (expected.re and "cdata" or "table") then
    if not expected.re and #found ~= #expected then
      return ("#%s == %d"):format(path, #expected), #found
    end
    for key, item in pairs(expected) do
      local inner = ("(%s)[%s]"):format(path, source.of(key))
      local claim, seen = dispute_lua(model, item, found[key], inner)
      if claim then
        return claim, seen
      end
    end
  elseif type(expected) == "number" and type(found) == "number" then
    local claim = dispute(model, expected, found)
    return claim and claim:gsub("@", path), found
  elseif expected ~= found then
    return path .. " == " .. source.of(expected), found
  end
end

local function dispute_form(model, found, path, device)
  if T.type(found) ~= "Tensor" then
    return ('T.type(%s) == "Tensor"'):format(path), found
  elseif found.dtype ~= (model.dtype or found.dtype == "int32" and "int32" or "int64") then
    return ("%s.dtype == %q"):format(path, model.dtype or "int64"), found.dtype
  elseif found.device ~= (model.device or device) then
    return ("%s.device == %q"):format(path, model.device or device), found.device
  end
  return dispute_lua(model, model.shape, found.shape, path .. ".shape")
end

local function evaluate(code, scope)
  return setfenv(assert(loadstring(code, "=step")), scope)()
end

-- Each wait for a GPU is dear, so the elements of all results come back in one tensor.
local function find_wrong_element(awaited, device)
  local flat = {}
  for i, plane in ipairs(awaited) do
    flat[i] = plane.found:astype("float64"):reshape({ -1 }):to(device)
  end
  local found, at = #flat > 0 and array.numbers(T.concat(flat)), 0
  for _, plane in ipairs(awaited) do
    for i, z in ipairs(plane.model.data) do
      local claim = dispute(plane.model, (select(plane.part, numbers.parts(z))), found[at + i])
      if claim then
        local element = ('%s:astype("float64"):reshape({ -1 })[%d]'):format(plane.path, i - 1)
        return { step = plane.step, claim = claim:gsub("@", element), found = found[at + i] }
      end
    end
    at = at + #plane.model.data
  end
end

-- Checks all of a result but its tensors' elements, which it adds to `awaited`.
local function inspect(step, result, scope, awaited)
  local fault
  local function await(model, found, path, part)
    awaited[#awaited + 1] = { step = step, model = model, found = found, path = path, part = part }
  end
  values.each_view(result, function(view, model)
    local path = view:gsub("@", result.variable)
    local found = evaluate("return " .. path, scope)
    local claim, seen
    if model.kind == "Lua" then
      claim, seen = dispute_lua(model, model.value, found, path)
    else
      claim, seen = dispute_form(model, found, path, scope.device)
    end
    if claim then
      fault = fault or { step = step, claim = claim, found = seen }
    elseif numbers.PARTS[model.dtype] and model.data then
      await(model, found:real(), path .. ":real()", 1)
      await(model, found:imag(), path .. ":imag()", 2)
    elseif model.data then
      await(model, found, path, 1)
    end
  end)
  return fault
end

local function take_step(step, scope, awaited)
  evaluate(step.code, scope)
  for _, result in ipairs(step.results) do
    local fault = inspect(step, result, scope, awaited)
    if fault then
      return fault
    end
  end
end

-- Gives nil, or the first fault: its `step`, and an `error` or else a false `claim` and what was
-- `found`. Elements are read at the end, which also shows an op that wrote to an earlier value.
return function(steps, lists, device)
  local scope = { T = T, device = device, lists = lists, complex = complex, unpack = unpack }
  local awaited, fault = {}, nil
  for _, step in ipairs(steps) do
    local worked, outcome = pcall(take_step, step, scope, awaited)
    fault = not worked and { step = step, error = outcome } or outcome
    if fault then
      break
    end
  end
  return find_wrong_element(awaited, device) or fault
end
