-- Holds the annotations to the library: the same names and options, and examples that are true.
local T = require("tensorops")
local args = require("tensorops.args")
local examples = require("spec.support.examples")
local folder = require("spec.support.folder")
local formats = require("tensorops.files.formats")
local op_of = require("tensorops.entry").op_of
local reference = require("tensorops.reference")
local words = require("tensorops.words")

local ENTRIES = reference.all()

local function add_namespace(names, namespace, path)
  names[path] = true
  for key, member in pairs(namespace) do
    names[path .. "." .. key] = true
    if type(member) == "table" then
      add_namespace(names, member, path .. "." .. key)
    end
  end
end

local function public_names()
  local names = {}
  add_namespace(names, T, "T")
  for _, kind in pairs(require("tensorops.classes")) do
    names[kind.name] = true
    for key in pairs(kind.methods) do
      names[kind.name .. ":" .. key] = true
    end
    for key in pairs(kind.fields) do
      names[kind.name .. "." .. key] = true
    end
  end
  return words.keys(names)
end

local function set_of(list, set)
  set = set or {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

-- The files that an example names go into the scratch folder.
local function run_example(entry, scratch)
  local source = table.concat(entry.example, "\n"):gsub('%("(%w+%.%w+)"', function(name)
    return ("(%q"):format(scratch .. "/" .. name)
  end)
  examples.run(source, entry.name)
end

-- Whether the innermost public function that is running is the entry's. A namespace's has no place.
local function is_running(entry)
  local level = 2
  while not op_of(debug.getinfo(level, "f").func) do
    level = level + 1
  end
  return (reference.find(debug.getinfo(level, "f").func) or {}).place == entry.place
end

-- The names against which the function checks its options, as its example shows them.
local function accepted_options(entry, scratch)
  local check, accepted = args.options, nil
  finally(function()
    args.options = check
  end)
  args.options = function(options, known)
    accepted = accepted or is_running(entry) and known
    return check(options, known)
  end
  run_example(entry, scratch)
  return set_of(accepted or {})
end

-- An example shows one format, but these functions take the options of any.
local function add_format_options(accepted, entry)
  for _, name in ipairs(formats.names()) do
    local format = formats.choose("", name)
    local by_function = {
      ["T.load"] = format.load_options,
      ["T.chunks"] = format.open and format.load_options,
      ["T.save"] = format.save_options,
    }
    set_of(by_function[entry.name] or {}, accepted)
  end
  return accepted
end

describe("the reference", function()
  local scratch, printing
  setup(function()
    scratch, printing = folder.make(), stub(_G, "print")
  end)
  teardown(function()
    printing:revert()
    folder.remove(scratch)
  end)

  it("has an entry for each public name, and for no other", function()
    local names = {}
    for i, entry in ipairs(ENTRIES) do
      names[i] = entry.name
    end
    table.sort(names)
    assert.same(public_names(), names)
  end)

  for _, entry in ipairs(ENTRIES) do
    it("explains " .. entry.name .. ", with a true example", function()
      assert.matches("^%S.*%.$", entry.text)
      for _, option in ipairs(entry.option_items) do
        assert.is_true(option.text ~= "" or option.about_type ~= nil, option.name)
      end
      assert.is_true(#entry.example > 0, "no example")
      local is_shown = entry.kind == "type" or table.concat(entry.example):find(entry.key, 1, true)
      assert.truthy(is_shown, "the example does not use it")
      run_example(entry, scratch)
    end)

    if entry.place or entry.returns and entry.kind == "namespace" then
      it("lists the options that " .. entry.name .. " accepts", function()
        local accepted = add_format_options(accepted_options(entry, scratch), entry)
        assert.same(accepted, set_of(entry.options))
      end)
    end
  end
end)
