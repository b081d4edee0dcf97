-- Makes again the inputs that inputs.py describes.
local T = require("tensorops")

---@param folder string
---@param device string
return function(folder, device)
  local input = {}
  ---@type table<string, tensorops.Tensor>
  local loaded = {}

  ---@param name string
  ---@return tensorops.Tensor
  function input.load(name)
    loaded[name] = loaded[name] or T.load(folder .. "/" .. name):to(device)
    return loaded[name]
  end

  ---Fills a new tensor by going round the block from `start`.
  ---@param block tensorops.Tensor
  ---@param shape integer[]
  ---@param start integer
  ---@return tensorops.Tensor
  function input.cycle(block, shape, start)
    local pieces, left = {}, 1
    for _, size in ipairs(shape) do
      left = left * size
    end
    while left > 0 do
      local piece = block:rows(start, math.min(#block, start + left))
      pieces[#pieces + 1] = piece
      start, left = 0, left - #piece
    end
    return T.concat(pieces):reshape(shape)
  end

  return input
end
