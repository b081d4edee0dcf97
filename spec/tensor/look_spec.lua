local C = require("tensorops.native").C
local HANDLE = require("tensorops.collector").HANDLE
local T = require("tensorops")
local call = require("tensorops.call")
local each_device = require("spec.support").each_device
local ffi = require("ffi")

describe("a tensor", function()
  each_device(function(device, tensor)
    it("gives the size of an axis, or of all", function()
      local x = T.zeros({ 2, 3, 4 }, { device = device })
      assert.same({ 2, 2, 4, 24, 3 }, { #x, x:size(0), x:size(2), x:size(), x.ndim })
      assert.equal(1, tensor(5):size())
    end)

    it("is not changed through its shape table", function()
      local x = tensor({ 1, 2 })
      x.shape[1] = 9
      assert.same({ 2 }, x.shape)
    end)

    it("gives a row for x[i], or an element when it has one axis", function()
      local x = tensor({ { 1, 2 }, { 3, 4 } }, "int16")
      assert.same({ 3, 4 }, x[1]:to_table())
      assert.equal(2, x[0][1])
    end)

    it("gives its only element as item", function()
      assert.equal(2.5, tensor(2.5):item())
      assert.equal(7, tensor({ { 7 } }, "uint8"):item())
      assert.refuses(function()
        tensor({ 1, 2 }):item()
      end, 2)
      assert.refuses(function()
        tensor({}):item()
      end, 0)
    end)

    it("gives booleans for bool", function()
      local x = tensor({ true, false })
      assert.same({ true, false }, { x[0], x[1] })
      assert.same({ true, false }, x:to_table())
    end)

    it("gives numbers for the 16-bit floats", function()
      for _, dtype in ipairs({ "float16", "bfloat16" }) do
        local x = tensor({ -2.5, 0.125 }, dtype)
        assert.same({ -2.5, { -2.5, 0.125 } }, { x[0], x:to_table() })
      end
    end)

    it("gives an int64_t only where a number would be inexact", function()
      local x = tensor({ 2 ^ 53, 9007199254740993LL, -9007199254740993LL }, "int64")
      for _, elements in ipairs({ x:to_table(), { x[0], x[1], x[2] } }) do
        assert.same({ "number", 2 ^ 53 }, { type(elements[1]), elements[1] })
        assert.equal("9007199254740993LL", tostring(elements[2]))
        assert.equal("-9007199254740993LL", tostring(elements[3]))
      end
    end)

    it("gives complex cdata for a complex dtype", function()
      for _, dtype in ipairs({ "complex64", "complex128" }) do
        local x = tensor({ ffi.new("complex", 1.5, -2) }, dtype)
        for _, element in ipairs({ x[0], x:item(), x:to_table()[1] }) do
          assert.same({ 1.5, -2 }, { element.re, element.im })
        end
      end
    end)

    it("gives nested empty tables for a size of 0", function()
      assert.same({ {}, {} }, T.zeros({ 2, 0, 3 }, { device = device }):to_table())
    end)

    it("walks its rows or elements with each", function()
      local seen = {}
      for i, row in tensor({ { 1, 2 }, { 3, 4 } }):each() do
        seen[i] = row:to_table()
      end
      assert.same({ [0] = { 1, 2 }, [1] = { 3, 4 } }, seen)
      for i, flag in tensor({ false, true }):each() do
        seen[i] = flag
      end
      assert.same({ [0] = false, [1] = true }, seen)
    end)

    it("copies a view's bytes to the host, for a C program", function()
      local row = T.tensor({ { 1, 2 }, { 3, -4 } }, { dtype = "int16", device = device })[1]
      local bytes = ffi.new("int16_t[3]", 9)
      call.checked(C.tops_tensor_to_bytes, row[HANDLE], bytes)
      assert.same({ 3, -4, 9 }, { bytes[0], bytes[1], bytes[2] })
      row:free()
    end)

    it("has no rows when it has no axes", function()
      local x = tensor(5)
      assert.refuses(function()
        tostring(x[0])
      end, "ax")
      assert.refuses(function()
        tostring(#x)
      end, "ax")
    end)
  end)

  it("gives a typed pointer to its own memory", function()
    local x = T.tensor({ { 1, 2 }, { 3, 4 } }, "int16")
    assert.equal(4, x:data()[3])
    x[1]:data()[0] = -7
    assert.same({ { 1, 2 }, { -7, 4 } }, x:to_table())
  end)
end)
