local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

local INFO = {
  { 0, 0, 0, 1, 2 },
  { 0, 1, 0, 3, 4 },
  { 0, 1, 0, 5, 6 },
  { 0, 2, 1, 0, 0 },
  { 1, 2, 1, 0, 0 },
  { 2, 2, 2, 0, 0 },
  { 3, 2, 2, 0, 0 },
}

local function random_info(random, rows, branching)
  return array.list(rows, function()
    local row = { random:integer(0, 1) * random:integer(1, 999), 0, 0 }
    for slot = 1, branching do
      row[3 + slot] = random:fraction() < 0.2 and 0 or random:integer(1, rows - 1)
    end
    return row
  end)
end

local function reference(ids, info, count)
  local children, mask = {}, {}
  for _, id in ipairs(ids) do
    local has_children = id ~= 0 and info[id + 1][4] ~= 0
    for slot = 1, count do
      local child = has_children and info[id + 1][3 + slot] or 0
      children[#children + 1] = child
      mask[#mask + 1] = child ~= 0 and info[child + 1][1] ~= 0 and 1 or 0
    end
  end
  return children, mask
end

describe("T.tdm.child", function()
  support.each_device(function(device, tensor)
    local function child(ids, info, options)
      local children, mask = T.tdm.child(ids, tensor(info, "int32"), options)
      return { children:to_table(), mask:to_table() }
    end

    it("gives children and a leaf mask as int32, and zeros for id 0 and for a leaf", function()
      local children, mask = T.tdm.child(tensor({ 0, 1, 2, 3 }), INFO)
      assert.same_bits(array.of({ 0, 0, 3, 4, 5, 6, 0, 0 }, "int32", { 4, 2 }), children)
      assert.same_bits(array.of({ 0, 0, 0, 1, 1, 1, 0, 0 }, "int32", { 4, 2 }), mask)
      assert.equal(device, children.device)
    end)

    it("adds an axis to ids of any shape", function()
      assert.same({ { { 3, 4 } }, { { 5, 6 } } }, child({ { 1 }, { 2 } }, INFO)[1])
      assert.same({ 5, 6 }, child(tensor(2), INFO)[1])
      assert.same({ 0, 2 }, T.tdm.child(tensor({}), INFO).shape)
    end)

    it("takes only the first children for a count", function()
      assert.same({ { { 3 }, { 5 } }, { { 0 }, { 1 } } }, child({ 1, 2 }, INFO, { count = 1 }))
    end)

    it("gives zeros when the first child is 0, and never marks child 0 a leaf", function()
      local info = { { 9, 0, 0, 0, 0 }, { 0, 0, 0, 0, 2 }, { 5, 0, 0, 2, 0 } }
      assert.same({ { { 0, 0 }, { 2, 0 } }, { { 0, 0 }, { 1, 0 } } }, child({ 1, 2 }, info))
    end)

    it("sees an item whose low 32 bits are zero", function()
      local _, mask = T.tdm.child({ 1 }, tensor({ { 0, 0, 0, 0 }, { 2 ^ 32, 0, 0, 1 } }, "int64"))
      assert.same({ { 1 } }, mask:to_table())
    end)

    it("names a given id outside the table, and works afterwards", function()
      local info = tensor(INFO, "int32")
      for _, id in ipairs({ 7, -1, 2 ^ 32 + 1, 1.5 }) do
        assert.refuses(function()
          T.tdm.child({ 1, id }, info)
        end, id)
      end
      assert.same({ { 3, 4 } }, T.tdm.child({ 1 }, info):to_table())
    end)

    it("names a stored id outside the table", function()
      for _, id in ipairs({ 99, -5, 2 ^ 32 + 1 }) do
        local info = tensor({ { 0, 0, 0, 0, 0 }, { 0, 0, 0, 1, id } }, "int64")
        assert.refuses(function()
          T.tdm.child({ 1 }, info)
        end, id)
      end
    end)

    it("refuses a count, table or dtype that cannot serve", function()
      local ids = tensor({ 0 })
      assert.refuses(function()
        T.tdm.child(ids, INFO, { count = 3 })
      end, "count", 3, 2)
      assert.refuses(function()
        T.tdm.child(ids, INFO, { count = -1 })
      end, "count", -1)
      assert.refuses(function()
        T.tdm.child(ids, INFO, { dtype = "float32" })
      end, "float32")
      assert.refuses(function()
        T.tdm.child(ids, { { 0, 0, 0 } })
      end, "[1, 3]")
      assert.refuses(function()
        T.tdm.child(ids, { 0, 0, 0, 0 })
      end, "[4]")
    end)

    for _, case in ipairs({ { 2, 2 }, { 1, 1 }, { 5, 3 }, { 4, 4 }, { 70, 70 } }) do
      local branching, count = case[1], case[2]
      it(
        ("matches the reference for %d of %d children, in every mix of widths"):format(
          count,
          branching
        ),
        function()
          local random = support.random(branching)
          local info, ids =
            random_info(random, 1000, branching), random:integers(math.ceil(140002 / count), 0, 999)
          local children, mask = reference(ids, info, count)
          for _, dtype in ipairs(array.INDEX_DTYPES) do
            local shape = { #ids, count }
            local expected = { array.of(children, dtype, shape), array.of(mask, dtype, shape) }
            for _, ids_dtype in ipairs(array.INDEX_DTYPES) do
              for _, info_dtype in ipairs(array.INDEX_DTYPES) do
                local given = array.to_misaligned(array.of(ids, ids_dtype), device)
                local found =
                  { T.tdm.child(given, tensor(info, info_dtype), { count = count, dtype = dtype }) }
                assert.same_bits(expected[1], found[1])
                assert.same_bits(expected[2], found[2])
              end
            end
          end
        end
      )
    end
  end)
end)
