-- Releases the handles of dropped values, and runs Lua's collector by the native bytes they hold.
--
-- Boxes have no finalizers, each of which would cost more than a small op and interrupt the JIT
-- compiler. A weak list watches them, and the first op after a collection releases those now gone.
local native = require("tensorops.native")

local C = native.C

-- The FFI lets anyone read and write a struct's fields, so a box's have names that no script knows.
local SECRET = ("%p"):format({})
local HANDLE, SLOT = "handle_" .. SECRET, "slot_" .. SECRET

local collector = { HANDLE = HANDLE, SLOT = SLOT }

local handle_array = native.ctype("const void *[?]")

-- The box at a slot, from 1 to `count`, knows that slot; `handles` outlasts it.
local boxes = setmetatable({}, { __mode = "v" })
local count, capacity = 0, 1024
local handles = handle_array(capacity + 1)

---Makes a box the owner of the handle in it.
---@generic B
---@param box B
---@return B
function collector.watch(box)
  if count == capacity then
    local larger = handle_array(2 * capacity + 1)
    native.copy(larger, handles, native.sizeof(handles))
    handles, capacity = larger, 2 * capacity
  end
  count = count + 1
  local owner = box --[[@as any]]
  owner[SLOT], boxes[count], handles[count] = count, owner, owner[HANDLE]
  return box
end

---Releases a box's handle now, if it still has one.
---@param box any
function collector.release(box)
  local handle = box[HANDLE]
  if handle ~= nil then
    box[HANDLE], handles[box[SLOT]] = nil, nil
    C.tops_release(handle)
  end
end

-- Its item vanishes with the next collection.
local canary = setmetatable({ {} }, { __mode = "v" })

---Releases the handles whose boxes are gone, and closes up the list. A slot is emptied before its
---handle is used, so that an interrupt cannot lead to a second release.
local function sweep()
  canary[1] = {}
  local kept = 0
  for slot = 1, count do
    local box, handle = boxes[slot], handles[slot]
    boxes[slot], handles[slot] = nil, nil
    if not box then
      C.tops_release(handle)
    elseif handle ~= nil then
      kept = kept + 1
      box[SLOT], boxes[kept], handles[kept] = kept, box, handle
    end
  end
  count = kept
end

-- Held for good, so its finalizer runs only when the Lua state closes.
collector.at_close = newproxy(true)
getmetatable(collector.at_close).__gc = function()
  sweep()
  for slot = 1, count do
    collector.release(boxes[slot])
  end
end

local LEAST_ALLOWANCE = 64 * 2 ^ 20

-- So many freed bytes may be taken again without a collection, so that a loop which frees its own
-- results does not pay for one in every turn.
local REUSABLE = 2 ^ 31

-- The bytes that the last collection left, and the fewest that may gather before the next.
local floor, allowance = 0, LEAST_ALLOWANCE

---Releases every value that can no longer be reached.
function collector.collect()
  collectgarbage()
  sweep()
  floor = tonumber(C.tops_bytes_held()) --[[@as number]]
  -- A collection costs as much as the Lua heap is large, so a large heap is walked less often.
  allowance = math.max(LEAST_ALLOWANCE, collectgarbage("count") * 1024)
end

---Does whatever is due. Called before an op, so that the op can reuse what was dropped.
function collector.step()
  if not canary[1] then
    sweep()
  end
  local held = tonumber(C.tops_bytes_held()) --[[@as number]]
  floor = math.min(floor, held + REUSABLE)
  if held - floor > math.max(allowance, floor / 8) then
    collector.collect()
  end
end

return collector
