-- Any value as plain Lua data, which is the same for two values only if all their bits are.
local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")

local PARTS = {}

function PARTS.Ragged(r)
  local offsets = array.list(r.levels, function(level)
    return r:offsets(level)
  end)
  return { offsets = offsets, values = r.values }
end

function PARTS.Sparse(s)
  local ids = s.format == "coo" and { s.indices } or { s.crows, s.cols }
  return { shape = { unpack(s.shape) }, ids = ids, values = s.values }
end

function PARTS.Forest(f)
  return { f:parents(), f:children(), f:roots(), f:depths(), f:tree_ids() }
end

function PARTS.TreeIndex(index)
  return { info = index.info, vectors = index.vectors }
end

function PARTS.Strings(s)
  return s:to_table()
end

function PARTS.Vocab(v)
  return { words = v.words, unknown = v.unknown, ids = v:encode(v.words) }
end

local function plain(value)
  local name = T.type(value)
  if name == "Tensor" then
    return array.from_tensor(value)
  elseif name then
    return { [name] = plain(PARTS[name](value)) }
  elseif type(value) == "number" then
    return { number = ffi.string(ffi.new("double[1]", value), 8) }
  elseif type(value) == "cdata" then
    return { cdata = tostring(value) }
  elseif type(value) ~= "table" then
    return value
  end
  local entries = {}
  for key, entry in pairs(value) do
    entries[key] = plain(entry)
  end
  return entries
end

return plain
