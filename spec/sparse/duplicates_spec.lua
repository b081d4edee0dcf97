local T = require("tensorops")
local array = require("spec.support.array")
local ffi = require("ffi")
local each_device = require("spec.support").each_device

describe("repeated entries", function()
  each_device(function(device, tensor)
    local function in_one_cell(values, duplicates)
      local ids = T.zeros({ 1, #values }, { dtype = "int32", device = device })
      return T.sparse.coo(ids, values, nil, { duplicates = duplicates }).values
    end

    it("are summed by default, in every dtype of numbers", function()
      for _, dtype in ipairs({ unpack(array.DTYPES, 2) }) do
        assert.same_bits(tensor({ 10 }, dtype), in_one_cell(tensor({ 0, 1, 2, 3, 4 }, dtype)))
      end
    end)

    it("may give the least, the greatest or the last", function()
      for _, dtype in ipairs({ unpack(array.DTYPES, 2, 10) }) do
        for duplicates, expected in pairs({ min = 1, max = 7, last = 4 }) do
          assert.same(
            { expected },
            in_one_cell(tensor({ 3, 7, 1, 4 }, dtype), duplicates):to_table()
          )
        end
      end
    end)

    it("of bool sum to true", function()
      assert.same_bits(array.of({ 1 }, "bool"), in_one_cell(tensor({ true, false, true })))
      assert.same({ false }, in_one_cell(tensor({ true, false, true }), "min"):to_table())
    end)

    it("of complex numbers sum by parts, and have no least", function()
      local values = tensor({ ffi.new("complex", 1, 2), ffi.new("complex", 3, -7) }, "complex128")
      assert.same_bits(tensor({ ffi.new("complex", 4, -5) }, "complex128"), in_one_cell(values))
      assert.refuses(function()
        T.sparse.coo({ { 0, 0 } }, values, { 1 }, { duplicates = "min" })
      end, "complex128")
    end)

    it("of int64 never pass through a float", function()
      local values = tensor({ 2 ^ 53, 9007199254740993LL, -2 ^ 53 }, "int64")
      for _, duplicates in ipairs({ "sum", "max" }) do
        assert.same_bits(array.of({ 9007199254740993LL }, "int64"), in_one_cell(values, duplicates))
      end
    end)

    it("of 16-bit floats add up in float32", function()
      for _, dtype in ipairs({ "float16", "bfloat16" }) do
        assert.same(
          { 4096 },
          in_one_cell(T.ones({ 4096 }, { dtype = dtype, device = device })):to_table()
        )
      end
    end)

    it("give NaN as the least or greatest if any is NaN", function()
      for _, duplicates in ipairs({ "min", "max" }) do
        for _, values in ipairs({ { 0 / 0, 1, 2 }, { 1, 0 / 0, 2 } }) do
          local result = in_one_cell(tensor(values), duplicates):item()
          assert.is_true(result ~= result)
        end
      end
    end)

    it("that cancel leave a stored zero", function()
      assert.same({ 0 }, in_one_cell(tensor({ 5, -5 })):to_table())
    end)

    it("of a hybrid merge element by element", function()
      local values = tensor({ { 1, 8 }, { 5, 2 } })
      assert.same({ { 6, 10 } }, in_one_cell(values):to_table())
      assert.same({ { 5, 8 } }, in_one_cell(values, "max"):to_table())
    end)

    it("leave the bits of the other entries alone", function()
      local odd = "\0\0\0\x80" .. "\1\0\x80\x7f" -- -0.0 and a signalling NaN
      local values = array.new("float32", { 4 }, odd .. array.of({ 1, 2 }, "float32").bytes)
      local s = T.sparse.coo({ { 0, 1, 2, 2 } }, array.to_tensor(values, device))
      assert.same_bits(
        array.new("float32", { 3 }, odd .. array.of({ 3 }, "float32").bytes),
        s.values
      )
    end)

    it("may be an error that names the cell", function()
      local options = { duplicates = "error" }
      assert.refuses(function()
        T.sparse.from_edges(tensor({ 7, 2, 7 }), { 9, 9, 9 }, options)
      end, 7, 9)
      assert.equal(2, T.sparse.from_edges(tensor({ 7, 2 }), { 9, 9 }, options).nnz)
    end)
  end)
end)
