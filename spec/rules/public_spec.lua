-- Holds the public names to the lists in spec/rules/public/. A line there may never change or go,
-- since someone's program depends on it. A new name needs a new line.
local T = require("tensorops")
local ffi = require("ffi")
local formats = require("tensorops.files.formats")
local native = require("tensorops.native")
local reference = require("tensorops.reference")
local succeeds = require("spec.support.succeeds")
local support = require("spec.support")
local terms = require("tensorops.reference.entries").terms
local types = require("tensorops.reference.types")
local values = require("spec.rules.calls.values")

local function lines_of(text)
  local lines = {}
  for line in text:gmatch("[^\n]+") do
    lines[#lines + 1] = line
  end
  return lines
end

local function missing_from(lines, wanted)
  local has, missing = {}, {}
  for _, line in ipairs(lines) do
    has[line] = true
  end
  for _, line in ipairs(wanted) do
    missing[#missing + 1] = not has[line] and line or nil
  end
  table.sort(missing)
  return table.concat(missing, "\n")
end

local function assert_pinned(list, found)
  local path = "spec/rules/public/" .. list .. ".txt"
  local pinned = lines_of(support.read_file(path))
  local lost, new = missing_from(found, pinned), missing_from(pinned, found)
  assert(lost == "", "these are public, but have gone or changed:\n" .. lost)
  assert(new == "", ("if these are to be public for good, add them to %s:\n%s"):format(path, new))
end

-- spec/reference/coverage_spec.lua holds the reference to the names and options that exist.
local function lua_names()
  local lines = {}
  local function add(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  local function add_items(format, name, items)
    for _, item in ipairs(items) do
      add(format, name, item.name, item.type)
    end
  end
  reference.select(function(entry)
    for _, signature in ipairs(entry.signatures[1] and entry.signatures or { entry.name }) do
      add("%s", signature)
    end
    for _, operator in ipairs(entry.operators) do
      add("%s %s", entry.name, operator)
    end
    add_items("%s (%s: %s)", entry.name, entry.parameters)
    add_items("%s {%s: %s}", entry.name, entry.option_items)
    add_items("%s -> %s: %s", entry.name, entry.results)
  end)
  for name, term in pairs(terms) do
    for _, type in ipairs(types.alternatives(term.type)) do
      add("type %s: %s", name, type)
    end
  end
  for _, name in ipairs(formats.names()) do
    local format = formats.choose("", name)
    for _, list in ipairs({ "extensions", "load_options", "save_options" }) do
      for _, item in ipairs(format[list] or {}) do
        add("format %s %s: %s", name, list, item)
      end
    end
  end
  return lines
end

-- A line a declaration, but a line a constant of an enum or a field of a struct, which can grow.
local function c_declarations()
  local text, lines = ffi.string(native.C.tops_ffi_declarations()):gsub("%s+", " "), {}
  local function add(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  for _, piece in ipairs(types.split(text, ";")) do
    local declaration = piece:match("^ ?(.*)")
    local tag, body, alias = declaration:match("([%w_]*) { (.*) } ?([%w_]*)$")
    if declaration:find("enum {") then
      for constant in body:gmatch("TOPS_[%w_]+") do
        add(
          "enum %s: %s = %d",
          alias == "" and "-" or alias,
          constant,
          tonumber(native.C[constant])
        )
      end
    elseif body then
      for place, field in ipairs(types.split(body:sub(1, -2), ";")) do
        add("struct %s: %02d %s", alias == "" and tag or alias, place, field:match("^ ?(.*)"))
      end
    elseif declaration ~= "" then
      add("%s", declaration)
    end
  end
  return lines
end

local function exported_symbols()
  local library = support.shell_quote(package.searchpath("libtensorops", package.cpath))
  local nm = assert(io.popen("nm --dynamic --defined-only --format=just-symbols " .. library))
  return lines_of(nm:read("*a")), nm:close()
end

local function upvalue(closure, wanted)
  for i = 1, math.huge do
    local name, value = debug.getupvalue(closure, i)
    if assert(name, wanted) == wanted then
      return value
    end
  end
end

local function command_words()
  local run, lines = require("tensorops.command").run, {}
  local function add(prefix, words)
    for word in pairs(words) do
      lines[#lines + 1] = prefix .. word
    end
  end
  add("tensorops ", upvalue(run, "REPORTS"))
  add("tensorops ", upvalue(run, "FILE_COMMANDS"))
  add("tensorops show|convert ", upvalue(require("tensorops.command.flags").parse, "FLAGS"))
  for form in succeeds({ "--help" }):match("^usage:(.-\n)\n"):gmatch(" +(tensorops.-)%f[\n]") do
    lines[#lines + 1] = "usage: " .. form:gsub("  .*", "")
  end
  return lines
end

describe("the public names", function()
  it("of Lua are those listed, with their parameters, options and results", function()
    assert_pinned("lua", lua_names())
  end)

  it("of C are those listed, with their declarations", function()
    assert_pinned("c", c_declarations())
  end)

  it("of C are all that the library exports", function()
    -- The one more is how a binding gets the header's text.
    local declared, exported = { "tops_ffi_declarations" }, exported_symbols()
    for _, declaration in ipairs(c_declarations()) do
      declared[#declared + 1] = declaration:match("^[^(]-(tops_[%w_]+)%(")
    end
    assert.same({ "", "" }, { missing_from(exported, declared), missing_from(declared, exported) })
  end)

  it("of the command are those listed", function()
    assert_pinned("command", command_words())
  end)
end)

describe("nothing private", function()
  it("is in the metatable of a namespace or a shape", function()
    for _, public in ipairs({ T, T.ragged, T.sparse, T.tree, T.tdm, T.ones(1).shape }) do
      for key, member in pairs(getmetatable(public)) do
        assert.is_true((key == "__index" or key == "__call") and type(member) == "function", key)
      end
    end
  end)

  it("can be read or written in a value", function()
    local scope = values("cpu", 6)
    for _, name in ipairs({ "x", "r", "csr", "f", "index", "words", "vocab" }) do
      local value = scope[name]
      assert.equal("ffi", getmetatable(value))
      for _, key in ipairs({ "handle", "_handle", "slot", "_slot", "__index" }) do
        assert.refuses(function()
          tostring(value[key])
        end, "no field or method")
        assert.refuses(function()
          value[key] = nil
        end, "cannot assign")
      end
    end
  end)

  it("is a global", function()
    local code = "local before = {}; for name in pairs(_G) do before[name] = true end; "
      .. "require('tensorops'); for name in pairs(_G) do io.write(before[name] and '' or name) end"
    local script = support.write_file(os.tmpname(), code)
    finally(function()
      os.remove(script)
    end)
    assert.equal("", succeeds({ script }))
  end)
end)
