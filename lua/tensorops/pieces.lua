-- Goes through a large value a piece at a time, so that a summary of it needs little memory.
local pieces = {}

-- Few enough pieces for a GPU, which is waited for after each, and each worth its calls.
local MOST_PIECES, LEAST_LENGTH = 256, 2 ^ 14

---Takes a value to be freed when its piece is done, and gives it back.
---@alias tensorops.Scratch fun(value: any): any

---How many of so many items go in a piece.
---@param count integer
---@return integer
function pieces.length(count)
  return math.max(math.ceil(count / MOST_PIECES), LEAST_LENGTH)
end

---Visits consecutive ranges that together make up one.
---@param start integer
---@param stop integer
---@param length integer
---@param visit fun(start: integer, stop: integer, scratch: tensorops.Scratch)
function pieces.each(start, stop, length, visit)
  local used = {}
  local function scratch(value)
    used[#used + 1] = value
    return value
  end
  for first = start, stop - 1, length do
    visit(first, math.min(first + length, stop), scratch)
    while #used > 0 do
      table.remove(used):free()
    end
  end
end

---Visits the rows of a tensor.
---@param x tensorops.Tensor
---@param visit fun(piece: tensorops.Tensor, scratch: tensorops.Scratch)
function pieces.of_rows(x, visit)
  pieces.each(0, #x, pieces.length(#x), function(start, stop, scratch)
    visit(scratch(x:rows(start, stop)), scratch)
  end)
end

---Visits the lengths that offsets stand for.
---@param offsets tensorops.Tensor
---@param visit fun(lengths: tensorops.Tensor, scratch: tensorops.Scratch)
function pieces.of_lengths(offsets, visit)
  pieces.each(0, #offsets - 1, pieces.length(#offsets), function(start, stop, scratch)
    visit(scratch(scratch(offsets:rows(start, stop + 1)):diff()), scratch)
  end)
end

---The least and the most of those lengths, both 0 if there are none.
---@param offsets tensorops.Tensor
---@return integer least
---@return integer most
function pieces.length_range(offsets)
  local least, most = nil, 0
  pieces.of_lengths(offsets, function(lengths)
    local shortest, longest = lengths:min(), lengths:max()
    least = least and least < shortest and least or shortest
    most = most > longest and most or longest
  end)
  return least or 0, most
end

return pieces
