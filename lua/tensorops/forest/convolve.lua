-- Tree convolution, and its patches.
local args = require("tensorops.args")
local classes = require("tensorops.classes")
local native = require("tensorops.native")
local operands = require("tensorops.operands")

local C, forest, tensor = native.C, classes.forest, classes.tensor

---@class tensorops.Forest
local Forest = forest.methods

---@class tensorops.PatchOptions
---@field depth? integer A patch is a node and its descendants nearer than this; 2 by default.
---@field weights? "paddle"|"tbcnn" PaddlePaddle's, the default, or those of Mou et al., 2016.

---@class tensorops.Tree2colOptions: tensorops.PatchOptions
---@field transpose? boolean Sums over the patches that hold each node, not over the node's own.

local WEIGHTS = { paddle = C.TOPS_WEIGHTS_PADDLE, tbcnn = C.TOPS_WEIGHTS_TBCNN }

local c_options = native.ctype("tops_patch_options")

---@param options table<string, any>
---@return any
local function patch_of(options)
  local weights = args.choice(options.weights, "weights", WEIGHTS, WEIGHTS.paddle)
  return c_options(args.positive(options.depth, "depth", 2), weights)
end

---Sums the features over each node's patch, by their left, right and top weights.
---```lua
---local f = T.tree.from_parents({ -1, 0 })
---f:tree2col({ { 1 }, { 8 } }) --> { { { 2, 3, 5 } }, { { 0, 0, 8 } } }
---```
---@param x tensorops.TensorLike `[nodes, F]`, of a real floating dtype.
---@param options? tensorops.Tree2colOptions
---@return tensorops.Tensor cols `[nodes, F, 3]`.
function Forest:tree2col(x, options)
  options = args.options(options, { "depth", "weights", "transpose" })
  local transpose = args.boolean(options.transpose, "transpose")
  local op = transpose and C.tops_forest_tree2col_transposed or C.tops_forest_tree2col
  return tensor.make(op, forest.handle(self), operands.handle(x, "x", self), patch_of(options))
end

---Applies the exact adjoint of `tree2col`, which is its gradient.
---```lua
---local f = T.tree.from_parents({ -1, 0 })
---f:col2tree({ { { 0, 0, 1 } }, { { 0, 0, 0 } } }) --> { { 1 }, { 0.5 } }
---```
---@param cols tensorops.TensorLike `[nodes, F, 3]`.
---@param options? tensorops.PatchOptions
---@return tensorops.Tensor x `[nodes, F]`.
function Forest:col2tree(cols, options)
  cols, options = operands.handle(cols, "cols", self), args.options(options, { "depth", "weights" })
  return tensor.make(C.tops_forest_col2tree, forest.handle(self), cols, patch_of(options))
end

---Multiplies each node's patch sums, as `tree2col` gives them, by a filter.
---```lua
---local f = T.tree.from_parents({ -1, 0 })
---f:conv({ { 1 }, { 8 } }, { { 100, 10, 1 } }) --> { 235, 8 }
---```
---@param x tensorops.TensorLike `[nodes, F]`, of a real floating dtype.
---@param filter tensorops.TensorLike `[F, 3, ...]`. A table's numbers adopt the dtype of `x`.
---@param options? tensorops.PatchOptions
---@return tensorops.Tensor result `[nodes, ...]`.
function Forest:conv(x, filter, options)
  x, options = operands.tensor(x, "x", self), args.options(options, { "depth", "weights" })
  filter = operands.factor(filter, "filter", x)
  local op = C.tops_forest_conv
  return tensor.make(op, forest.handle(self), tensor.handle(x), filter, patch_of(options))
end

---Takes the gradient for the result of `conv` back to its operands.
---```lua
---local f, x, filter = T.tree.from_parents({ -1, 0 }), { { 1 }, { 8 } }, { { 0, 0, 1 } }
---f:conv_backward(x, filter, { 1, 0 }) --> { { 1 }, { 0.5 } }, { { 2, 3, 5 } }
---```
---@param x tensorops.TensorLike `[nodes, F]`.
---@param filter tensorops.TensorLike `[F, 3, ...]`. A table's numbers adopt the dtype of `x`.
---@param grad tensorops.TensorLike `[nodes, ...]`.
---@param options? tensorops.PatchOptions
---@return tensorops.Tensor for_x
---@return tensorops.Tensor for_filter
function Forest:conv_backward(x, filter, grad, options)
  x, options = operands.tensor(x, "x", self), args.options(options, { "depth", "weights" })
  filter, grad = operands.factor(filter, "filter", x), operands.factor(grad, "grad", x)
  local op = C.tops_forest_conv_backward
  return tensor.make_pair(
    op,
    forest.handle(self),
    tensor.handle(x),
    filter,
    grad,
    patch_of(options)
  )
end
