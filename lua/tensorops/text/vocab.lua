-- Vocab: distinct words, numbered from 0.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local convert = require("tensorops.text.convert")
local entry = require("tensorops.entry")
local native = require("tensorops.native")

local C, strings, tensor, vocab = native.C, classes.strings, classes.tensor, classes.vocab
local handle = vocab.handle

---@class tensorops
local T = require("tensorops.namespace")

---Distinct words, numbered from 0. `v[id]` is a word.
---```lua
---local v = T.vocab({ "to", "be", "to" }, { unknown = "?" })
---#v, v[1]  --> 3, "to"
---v.words   --> { "?", "to", "be" }
---v.unknown --> "?"
---```
---@class tensorops.Vocab: tensorops.Value
---@field words tensorops.Strings In the order of their ids.
---@field unknown string? The token that stands for unseen words.
---@field [integer] string
---@operator len: integer
local Vocab = vocab.methods

---@class tensorops.VocabOptions
---@field min_count? integer Leaves out the words that occur less often; 1 by default.
---@field max_size? integer The most entries, the specials among them.
---@field specials? tensorops.StringsLike Tokens that take the first ids, whether they occur or not.
---@field unknown? string The token for unseen words. It follows the specials if it is not one.

local c_options = native.ctype("tops_vocab_options")

---Numbers the distinct words: specials first, then by falling count, ties by their bytes.
---```lua
---T.vocab({ "be", "to", "to" }, { specials = { "<pad>" } }).words --> { "<pad>", "to", "be" }
---```
---@param words tensorops.StringsLike
---@param options? tensorops.VocabOptions
---@return tensorops.Vocab
function T.vocab(words, options)
  options = args.options(options, { "min_count", "max_size", "specials", "unknown" })
  local settings = c_options()
  settings.min_count = args.count(options.min_count, "min_count", 1)
  settings.max_size = entry.keep(args.optional_count(options.max_size, "max_size"))
  settings.unknown = convert.optional_text(options.unknown, "unknown")
  if options.specials ~= nil then
    settings.specials = convert.handle(options.specials, "specials")
  end
  return vocab.make(C.tops_vocab_from_strings, convert.handle(words, "words"), settings)
end

---@param v tensorops.Vocab
---@return any
local function words_of(v)
  return C.tops_vocab_words(handle(v))
end

function vocab.fields.words(v)
  return strings.share(words_of(v))
end

function vocab.fields.unknown(v)
  local id = C.tops_vocab_unknown(handle(v))
  return id >= 0 and convert.string_at(words_of(v), id) or nil
end

function vocab.length(v)
  return tonumber(C.tops_strings_count(words_of(v))) --[[@as integer]]
end

function vocab.at(v, id)
  return convert.string_at(words_of(v), id)
end

function vocab.describe(v)
  return ("Vocab utf8 [%d] on cpu\n%s"):format(#v, convert.preview(words_of(v)))
end

---@class tensorops.EncodeOptions
---@field device? tensorops.Device Where the ids go; "cpu" by default.

---Gives each word's id, as int32. An unseen word is an error unless there is an `unknown` token.
---```lua
---T.vocab({ "be", "to" }, { unknown = "?" }):encode({ "to", "or" }) --> { 2, 0 }
---```
---@param words tensorops.StringsLike
---@param options? tensorops.EncodeOptions
---@return tensorops.Tensor
function Vocab:encode(words, options)
  local device = args.device(args.options(options, { "device" }).device, C.TOPS_CPU)
  return tensor.make(C.tops_vocab_encode, handle(self), convert.handle(words, "words"), device)
end

---Gives the words that a vector of ids names.
---```lua
---T.vocab({ "be", "to" }):decode({ 1, 0 }) --> { "to", "be" }
---```
---@param ids tensorops.TensorLike
---@param options? tensorops.FillOptions
---@return tensorops.Strings
function Vocab:decode(ids, options)
  return strings.methods.take(self.words, ids, options)
end
