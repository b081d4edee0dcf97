-- Strings and vocabularies, which stay on the CPU.
local array = require("spec.support.array")
local order = require("spec.support.reference.order")
local sequences = require("spec.support.reference.sequences")
local source = require("spec.programs.source")
local tensors = require("spec.programs.model.tensors")
local values = require("spec.programs.model.values")

local ops = {}

local LETTERS = { "a", "a", "b", "é", "語", " ", " ", "," }
local CHARACTER = "[^\128-\191][\128-\191]*"

local function on_cpu(list)
  local ids = tensors.ids(list)
  ids.device = "cpu"
  return ids
end

local function new_strings(g)
  local list = array.list(g:count(4), function()
    return table.concat(array.list(g:integer(0, 4), function()
      return g:pick(LETTERS)
    end))
  end)
  return g:emit(values.strings(list), "T.strings($)", list)
end
ops["T.strings"] = new_strings

local function strings(g)
  return g:reuse("Strings") or new_strings(g)
end

local function draw_ids(g, list)
  return g.random:integers(#list > 0 and g:count(4) or 0, 0, #list - 1)
end

ops["Strings:take"] = function(g)
  local s = strings(g)
  local ids = draw_ids(g, s.list)
  g:emit(values.strings(sequences.take(s.list, ids)), "$:take($)", s, ids)
end

ops["Strings:compress"] = function(g)
  local s = strings(g)
  local mask = g.random:integers(#s.list, 0, 1)
  g:emit(values.strings(sequences.take(s.list, values.owners(mask))), "$:compress($)", s, mask)
end

ops["Strings:lengths"] = function(g)
  local s, unit = strings(g), g:pick({ "bytes", "characters" })
  local lengths = tensors.map(s.list, function(text)
    return unit == "bytes" and #text or #text:gsub(CHARACTER, ".")
  end)
  g:emit(tensors.ids(lengths), "$:lengths($):to(device)", s, { unit = unit })
end

ops["Strings:split"] = function(g)
  local s, separator = strings(g), g:maybe({ ",", "" })
  local pattern = ({ [","] = "([^,]*),", [""] = CHARACTER })[separator] or "[^ ]+"
  local pieces, counts = sequences.flatten(
    tensors.map(s.list, function(text)
      local found = {}
      for piece in (text .. (separator or "")):gmatch(pattern) do
        found[#found + 1] = piece
      end
      return found
    end),
    1
  )
  g:emit({ values.strings(pieces), on_cpu(counts[1]) }, "$:split($)", s, separator)
end

-- The distinct strings in order, their counts, and each string's place among them.
local function distinct(list)
  local firsts, counts, places = order.runs(order.sort(order.span(0, #list), list), list)
  return sequences.take(list, firsts), counts, places
end

ops["Strings:unique"] = function(g)
  local s = strings(g)
  local words, counts, places = distinct(s.list)
  g:emit({ values.strings(words), on_cpu(places), on_cpu(counts) }, "$:unique()", s)
end

local function new_vocab(g)
  local s, options = strings(g), { unknown = "?", min_count = g:integer(1, 2) }
  local words, counts = distinct(s.list)
  local list = { "?" }
  for _, i in ipairs(order.sort(order.span(0, #words), counts, true)) do
    local word = words[i + 1]
    list[#list + 1] = counts[i + 1] >= options.min_count and word ~= "?" and word or nil
  end
  return g:emit({ kind = "Vocab", list = list }, "T.vocab($, $)", s, options)
end
ops["T.vocab"] = new_vocab

ops["Vocab:encode"] = function(g)
  local v, id_of = g:reuse("Vocab") or new_vocab(g), {}
  for i, word in ipairs(v.list) do
    id_of[word] = i - 1
  end
  local s = strings(g)
  local ids = tensors.map(s.list, function(word)
    return id_of[word] or 0
  end)
  g:emit(tensors.new("int32", { #ids }, ids), "$:encode($, $)", v, s, { device = source.DEVICE })
end

ops["Vocab:decode"] = function(g)
  local v = g:reuse("Vocab") or new_vocab(g)
  local ids = draw_ids(g, v.list)
  g:emit(values.strings(sequences.take(v.list, ids)), "$:decode($)", v, ids)
end

return ops
