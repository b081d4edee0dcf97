-- The types that ops take and give. Each gets its methods from a folder of modules.
local class = require("tensorops.class")

return {
  tensor = class.define("Tensor", "tops_tensor"),
  ragged = class.define("Ragged", "tops_ragged"),
  sparse = class.define("Sparse", "tops_sparse"),
  forest = class.define("Forest", "tops_forest"),
  tree_index = class.define("TreeIndex", "tops_tree_index"),
  strings = class.define("Strings", "tops_strings"),
  vocab = class.define("Vocab", "tops_vocab"),
}
