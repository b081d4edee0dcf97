-- Trains a tree convolution to tell positive sentences from negative ones. The files hold bracketed
-- trees whose roots are rated from 0 to 4, as in the Stanford Sentiment Treebank.
local T = require("tensorops")

local FEATURES, CHANNELS, PATCH = 32, 32, { depth = 3 }
local BATCH, RATE = 128, 0.05
local SIGNS = { ["0"] = -1, ["1"] = -1, ["2"] = 0, ["3"] = 1, ["4"] = 1 }

local function usage()
  io.stderr:write("usage: tensorops sentiment.lua TRAIN DEV [--epochs 2] [--seed 1]")
  io.stderr:write(" [--device cuda]\n")
  os.exit(2)
end

local arguments, paths, options = { ... }, {}, { epochs = "2", seed = "1", device = "cpu" }
while #arguments > 0 do
  local word = table.remove(arguments, 1)
  local name = word:match("^%-%-([^=]*)")
  if options[name] then
    options[name] = word:match("=(.*)") or table.remove(arguments, 1) or usage()
  else
    paths[#paths + 1] = word:find("^%-.") and usage() or word
  end
end
local epochs, seed = tonumber(options.epochs) or 0, tonumber(options.seed) or -1
if #paths ~= 2 or not (epochs >= 1 and epochs % 1 == 0 and seed >= 0 and seed % 1 == 0) then
  usage()
end
local device = options.device
local floats = { dtype = "float32", device = device }
T.seed(seed)

local function fail(file, problem)
  io.stderr:write(("sentiment: %s: %s\n"):format(file, problem))
  os.exit(1)
end

-- Gives the trees that are not neutral, each node's word or "", and each tree's sign.
local function load_sentences(file)
  local trees = T.load(file, { format = "ptb" })
  local kept, signs = {}, {}
  for tree, rating in trees.label:take(trees.forest:roots()):each() do
    local sign = SIGNS[rating] or fail(file, ("tree %d is not rated from 0 to 4"):format(tree))
    if sign ~= 0 then
      kept[#kept + 1], signs[#signs + 1] = tree, sign
    end
  end
  if #kept == 0 then
    fail(file, "no sentence is positive or negative")
  end
  local forest, nodes = trees.forest:take(kept)
  return forest:to(device), trees.word:take(nodes), T.tensor(signs, floats)
end

local train_forest, train_words, train_signs = load_sentences(paths[1])
local dev_forest, dev_words, dev_signs = load_sentences(paths[2])

-- Words that occur once stand in for those that the model will meet for the first time.
local vocabulary = T.vocab(train_words, { unknown = "<unk>", min_count = 2 })
local train_ids = vocabulary:encode(train_words, { device = device })
local dev_ids = vocabulary:encode(dev_words, { device = device })

local model = {
  embeddings = T.randn({ #vocabulary, FEATURES }, floats) * 0.05,
  filter = T.randn({ FEATURES, 3, CHANNELS }, floats) / math.sqrt(3 * FEATURES),
  readout = T.randn({ CHANNELS }, floats) / math.sqrt(CHANNELS),
}

-- Gives a score for each tree, above 0 for a positive one, and the layers that led to it.
local function forward(forest, ids)
  local x = model.embeddings:take(ids)
  local hidden = forest:conv(x, model.filter, PATCH):tanh()
  local pooled = forest:pool(hidden, "mean")
  return pooled:matmul(model.readout), x, hidden, pooled
end

-- Gives the sum of the trees' logistic losses, and its gradient for each part of the model.
local function backward(forest, ids, signs)
  local scores, x, hidden, pooled = forward(forest, ids)
  local margins = scores * signs ---@type tensorops.Tensor
  local for_scores = -signs * (-margins):sigmoid()
  local for_nodes = (for_scores / forest:sizes()):take(forest:tree_ids()):unsqueeze(1)
  local for_conv = for_nodes * model.readout * (1 - hidden * hidden)
  local for_x, for_filter = forest:conv_backward(x, model.filter, for_conv, PATCH)
  local distances = margins:abs() --[[@as tensorops.Tensor]]
  local losses = (-margins):relu() + (-distances):exp():log1p()
  return losses:sum(),
    {
      embeddings = T.scatter(for_x, ids, #vocabulary, { reduce = "sum" }),
      filter = for_filter,
      readout = for_scores:matmul(pooled),
    }
end

-- AdaGrad, whose steps stay large for rare words.
local squares = {}
local function descend(gradients)
  for name, gradient in pairs(gradients) do
    squares[name] = gradient * gradient + (squares[name] or 1e-8)
    model[name] = model[name] - gradient / squares[name]:sqrt() * RATE
  end
end

local count = #train_forest
local heading = "%d sentences to train on, %d to test on, %d words, on %s"
print(heading:format(count, #dev_forest, #vocabulary, device))
for epoch = 1, epochs do
  local order, total = T.randperm(count, { device = device }), 0
  for first = 0, count - 1, BATCH do
    local trees = order:rows(first, math.min(first + BATCH, count))
    local batch, nodes = train_forest:take(trees)
    local loss, gradients = backward(batch, train_ids:take(nodes), train_signs:take(trees))
    descend(gradients)
    total = total + loss
  end
  local accuracy = forward(dev_forest, dev_ids):gt(0):eq(dev_signs:gt(0)):mean()
  print(("epoch %d: loss %.4f, dev accuracy %.1f%%"):format(epoch, total / count, 100 * accuracy))
  io.stdout:flush()
end
