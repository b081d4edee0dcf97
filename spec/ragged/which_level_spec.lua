local T = require("tensorops")
local each_device = require("spec.support").each_device

local DOCUMENTS = { { { 3, 1 }, {}, { 2, 1 } }, {}, { { 5 } } }
local OUTER = { level = 0 }

describe("with several levels", function()
  each_device(function(device)
    local function ragged(nested, levels)
      return T.ragged(nested, { levels = levels, device = device })
    end

    it("an op that gives rows has one for each outermost sequence", function()
      local r = ragged(DOCUMENTS, 2)
      assert.same({ 7, 0, 5 }, r:sum():to_table())
      assert.same({ 70, 0, 50 }, r:lookup({ 0, 10, 20, 30, 40, 50 }):to_table())
      assert.same({ { { 2, 0 }, {}, { 1, 0 } }, {}, { { 0 } } }, (r - r:min()):to_table())
    end)

    it("an op that gives steps works within the innermost sequences", function()
      local r = ragged(DOCUMENTS, 2)
      local function check(first, last, result)
        assert.same({ first, {}, { last } }, result:to_table())
      end
      check({ { 3, 4 }, {}, { 2, 3 } }, { 5 }, r:cumsum())
      check({ { 0.5, 0.5 }, {}, { 0.5, 0.5 } }, { 1 }, (r * 0):softmax())
      check({ { 1, 3 }, {}, { 1, 2 } }, { 5 }, r:sort())
      check({ { 1, 0 }, {}, { 1, 0 } }, { 0 }, r:argsort())
      check({ { 1, 3 }, {}, { 1, 2 } }, { 5 }, r:unique())
      check({ { 3 }, {}, { 2 } }, { 5 }, (r:topk(1)))
      check({ { 1 }, {}, { 1 } }, { 5 }, r:truncate(1, { keep = "last" }))
      check({ { { 3, 1 } }, {}, { { 2, 1 } } }, {}, r:windows(2))
    end)

    it("steps that move within an outer level leave the inner ones behind", function()
      local r = ragged(DOCUMENTS, 2)
      assert.same({ { 1, 1, 2, 3 }, {}, { 5 } }, r:sort(OUTER):to_table())
      assert.same({ { 1, 3, 2, 0 }, {}, { 0 } }, r:argsort(OUTER):to_table())
      assert.same({ { 1, 2, 3 }, {}, { 5 } }, r:unique(OUTER):to_table())
      assert.same({ { 0, 2 }, {}, { 0 } }, select(2, r:topk(2, OUTER)):to_table())
      assert.same({ { { 3, 1, 2 }, { 1, 2, 1 } }, {}, {} }, r:windows(3, OUTER):to_table())

      local books = ragged({ DOCUMENTS, { { { 0 } } } }, 3)
      assert.same({ { { 1, 2, 3 }, {}, { 5 } }, { { 0 } } }, books:unique({ level = 1 }):to_table())
      assert.same({ { 1, 2, 3, 5 }, { 0 } }, books:unique(OUTER):to_table())
    end)

    it("a level that is not there is refused", function()
      local r = ragged(DOCUMENTS, 2)
      for _, op in ipairs({ "sum", "cumsum", "softmax", "sort", "argsort", "unique" }) do
        for _, level in ipairs({ -1, 2 }) do
          assert.refuses(function()
            r[op](r, { level = level })
          end, op, "level " .. level)
        end
      end
    end)
  end)
end)
