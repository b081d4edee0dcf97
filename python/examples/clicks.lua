-- Turns clicks into a row a user: the ids of their latest items in time order, padded on the left.
-- All of a user's clicks must come in one call.
local T = require("tensorops")

local KEPT = 50

---@type tensorops.Vocab?
local vocab

---@param clicks table the columns user, item and time
---@param words tensorops.Strings the padding, the unknown token, then the items; never changing
return function(clicks, words)
  vocab = vocab or T.vocab({}, { specials = words, unknown = words[1] })

  -- A shuffle leaves the rows in any order, so clicks at one time go by their ids.
  local ids = vocab:encode(clicks.item)
  local rows = ids:argsort()
  local histories, users =
    T.ragged.group_by(clicks.user:take(rows), ids:take(rows), { order_by = clicks.time:take(rows) })
  local items, lengths = histories:pad({ length = KEPT, keep = "last", side = "left" })
  return { user = users, items = items, length = lengths }
end
