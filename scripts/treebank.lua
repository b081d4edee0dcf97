-- Turns a file of trees, in ptb, conllu or newick, into the inputs of a tree model: node features
-- with their convolution patches, padded sentences with a mask, and word counts by tree.
local T = require("tensorops")

local FEATURES, SEED = 16, 1

-- stylua: ignore
local FORMATS = {
  conllu = "conllu", conllup = "conllu",
  newick = "newick", nwk = "newick", tre = "newick", tree = "newick", nhx = "newick",
  treefile = "newick",
}
local COMPRESSIONS = { gz = "", bz2 = "", xz = "", zst = "" }

local function usage()
  io.stderr:write("usage: tensorops treebank.lua FILE OUT_DIR [--device cuda]\n")
  os.exit(2)
end

local arguments, paths, device = { ... }, {}, "cpu"
while #arguments > 0 do
  local word = table.remove(arguments, 1)
  if word == "--device" or word:find("^%-%-device=") then
    device = word:match("=(.*)") or table.remove(arguments, 1) or usage()
  else
    paths[#paths + 1] = word:find("^%-.") and usage() or word
  end
end
if #paths ~= 2 then
  usage()
end
local file, folder = paths[1], paths[2]

-- Bracketed trees come under many extensions, such as .txt.
local extension = file:lower():gsub("%.(%w+)$", COMPRESSIONS):match("%.(%w+)$")
local trees = T.load(file, { format = FORMATS[extension] or "ptb", device = device })
local forest, texts = trees.forest, trees.word or trees.form or trees.name

-- A node without a word has "". That gets the id 0, which then serves as padding too.
local vocabulary = T.vocab(texts, { specials = { "" } })
local ids = vocabulary:encode(texts):to(device)

-- Each node's embedding, joined to the left, right and top sums over its patch.
local embeddings = T.rand(
  { #vocabulary, FEATURES },
  { dtype = "float32", seed = SEED, device = device }
)
local embedded = embeddings:take(ids)
local patches = forest:tree2col(embedded, { depth = 2 })
local features = T.concat({ embedded, patches:reshape({ forest.nodes, 3 * FEATURES }) }, 1)

-- Nodes are in the file's order, so a tree's words are together and read as its sentence.
local has_word = ids:astype("bool")
local words, tree_ids = ids:compress(has_word), forest:tree_ids():compress(has_word)
local sentences = T.ragged.from_lengths(words, tree_ids:bincount(#forest))
local tokens, mask = sentences:pad(), sentences:mask()
local counts =
  T.sparse.from_edges(tree_ids, words, { shape = { #forest, #vocabulary }, dtype = "int32" })

if os.execute("mkdir -p -- '" .. folder:gsub("'", [['\'']]) .. "'") ~= 0 then
  error("cannot make the folder " .. folder, 0)
end
for name, value in pairs({
  embeddings = embeddings,
  features = features,
  parents = forest:parents(),
  tokens = tokens,
  mask = mask,
}) do
  T.save(folder .. "/" .. name .. ".npy", value)
end
T.save(folder .. "/counts.npz", counts)
T.save(folder .. "/vocabulary.txt", vocabulary, { format = "lines" })

local function shape(x)
  return "[" .. table.concat(x.shape, ", ") .. "]"
end
print(("trees       %d, with %d nodes, on %s"):format(#forest, forest.nodes, forest.device))
print(("vocabulary  %d distinct words"):format(#vocabulary - 1))
print(("features    %s"):format(shape(features)))
print(("tokens      %s, %d real"):format(shape(tokens), #words))
print(("counts      %s, %d entries"):format(shape(counts), counts.nnz))
