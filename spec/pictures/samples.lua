-- Values with awkward pictures, each with its options.
local T = require("tensorops")

local LABELS = {
  "</text><script>&amp;",
  "\27[31m\7\r\n\0",
  "bad \255\192 \239\191\191",
  ("語"):rep(100),
  ("e\204\129"):rep(30),
  ("long "):rep(10 ^ 5),
  "",
}

local function lengths(list)
  return T.ragged.from_lengths(T.zeros({ T.tensor(list, "int64"):sum(), 0 }), list)
end

return {
  texts = { T.tree.from_parents({ -1, 0, 0, 1, 1, 2, 2 }), { labels = LABELS, title = LABELS[1] } },
  chain = { T.tree.from_parents(T.arange(-1, 99)), { title = LABELS[6] } },
  bushy = { T.tree.from_parents(T.arange(-1, 999):floordiv(3)) },
  matrix = { T.rand({ 300, 500 }, { seed = 1 }) },
  labelled = { T.rand({ 7, 7 }, { seed = 1 }), { labels = LABELS } },
  half_labelled = { T.rand({ 7, 900 }, { seed = 1 }):to_csr(), { labels = { rows = LABELS } } },
  many_labels = { T.rand({ 31, 31 }, { seed = 1 }), { labels = T.arange(31) * 1e15 } },
  tall = { T.rand({ 9999, 1 }, { seed = 1 }) },
  vector = { T.tensor({ -1.23456e-300, -1.23457e-300, 0 / 0, 1 / 0, -1 / 0 }) },
  vast = { T.sparse.coo({ { 0 }, { 5 } }, { 1 }, { 2 ^ 62, 2 ^ 62 }) },
  skewed = { lengths({ 0, 1, 1, 2 ^ 40 }) },
  distant = { lengths({ 10 ^ 9, 10 ^ 9 + 1, 10 ^ 9 + 30 }) },
  empty = { T.zeros({ 0 }) },
}
