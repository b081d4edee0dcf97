-- Walking through a ragged in batches.
local args = require("tensorops.args")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local ragged = require("tensorops.classes").ragged
local random = require("tensorops.random")
local results = require("tensorops.results")

---@class tensorops.Ragged
local Ragged = ragged.methods

---@class tensorops.BatchOptions
---@field size? integer The sequences in each batch but the last.
---@field max_tokens? integer The most steps in a padded batch. Like lengths go together.
---@field shuffle? boolean Gives the sequences in a random order.
---@field seed? integer Without one, a shuffle draws on the stream that `T.seed` restarts.

local OPTIONS = { "size", "max_tokens", "shuffle", "seed" }

local c_options = native.ctype("tops_batch_options")

---Iterates over batches that hold each outermost sequence once, giving each batch and its ids.
---It needs either `size` or `max_tokens`.
---```lua
---local next_batch = T.ragged({ { 1, 2 }, { 3 }, { 4 } }):batches({ size = 2 })
---next_batch() --> { { 1, 2 }, { 3 } }, { 0, 1 }
---```
---@param options tensorops.BatchOptions
---@return fun(): tensorops.Ragged?, tensorops.Tensor?
function Ragged:batches(options)
  options = args.options(options, OPTIONS)
  local asked = c_options()
  asked.size = args.positive(options.size, "size", 0)
  asked.max_tokens = args.positive(options.max_tokens, "max_tokens", 0)
  asked.shuffle = args.boolean(options.shuffle, "shuffle")
  if asked.shuffle or options.seed ~= nil then
    asked.random = random.source(options.seed)
  end
  local plan = ragged.make(native.C.tops_ragged_plan_batches, ragged.handle(self), asked)
  local next_ids = results.each(plan)
  return entry.iterator("batches", function()
    local _, ids = next_ids()
    if ids then
      return self:take(ids), ids
    end
  end)
end
