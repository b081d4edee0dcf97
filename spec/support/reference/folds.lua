-- Reductions and scans, on plain lists of numbers.
local folds = {}

local function is_nan(x)
  return x ~= x
end

function folds.sum(list)
  local sum = 0
  for _, x in ipairs(list) do
    sum = sum + x
  end
  return sum
end

function folds.mean(list)
  return folds.sum(list) / #list
end

-- The position, from 0, of the first NaN or else of the first that no other beats.
local function first_best(list, sign)
  local best = 0
  for i, x in ipairs(list) do
    if is_nan(x) then
      return i - 1
    elseif best == 0 or sign * x > sign * list[best] then
      best = i
    end
  end
  return best - 1
end

function folds.argmin(list)
  return first_best(list, -1)
end

function folds.argmax(list)
  return first_best(list, 1)
end

function folds.min(list)
  return list[folds.argmin(list) + 1] or 0 / 0
end

function folds.max(list)
  return list[folds.argmax(list) + 1] or 0 / 0
end

local function mapped(list, map)
  local result = {}
  for i, x in ipairs(list) do
    result[i] = map(x)
  end
  return result
end

function folds.norm(list)
  return math.sqrt(folds.sum(mapped(list, function(x)
    return x * x
  end)))
end

function folds.std(list)
  local mean = folds.mean(list)
  return folds.norm(mapped(list, function(x)
    return (x - mean) / math.sqrt(#list)
  end))
end

-- These two are for numbers small enough that exp does not overflow.
function folds.logsumexp(list)
  return math.log(folds.sum(mapped(list, math.exp)))
end

function folds.softmax(list)
  local sum = folds.sum(mapped(list, math.exp))
  return mapped(list, function(x)
    return math.exp(x) / sum
  end)
end

function folds.cumsum(list)
  local sum = 0
  return mapped(list, function(x)
    sum = sum + x
    return sum
  end)
end

function folds.diff(list)
  local gaps = {}
  for i = 2, #list do
    gaps[i - 1] = list[i] - list[i - 1]
  end
  return gaps
end

-- Applies a fold to each column of each segment of rows, all given and returned as a flat list.
function folds.by_segment(fold, values, lengths, width)
  local results, step, row = {}, 0, 0
  for _, length in ipairs(lengths) do
    local rows = 0
    for column = 1, width do
      local list = {}
      for i = 1, length do
        list[i] = values[(step + i - 1) * width + column]
      end
      local folded = fold(list)
      folded = type(folded) == "table" and folded or { folded }
      for i, x in ipairs(folded) do
        results[(row + i - 1) * width + column] = x
      end
      rows = #folded
    end
    step, row = step + length, row + rows
  end
  return results
end

return folds
