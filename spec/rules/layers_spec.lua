-- Holds the source to the layers of docs/architecture.md: a file uses only its own and lower ones.
local support = require("spec.support")

local function files_under(folder)
  local paths = {}
  for path in assert(io.popen("find " .. folder .. " -type f")):lines() do
    paths[#paths + 1] = path
  end
  assert(#paths > 0, folder)
  return paths
end

-- Layers are listed from the top. Parts that share one may not use each other.
local function ranks_of(layers)
  local ranks = {}
  for rank, layer in ipairs(layers) do
    for part in layer:gmatch("%S+") do
      ranks[part] = rank
    end
  end
  return ranks
end

-- Gives each use, by the pattern, of a part that is not below the file's own.
local function upward_uses(folder, pattern, layers, part_of_file, part_of_use)
  local ranks, found, uses = ranks_of(layers), {}, 0
  local function rank(part)
    return assert(ranks[part], part .. " is in no layer")
  end
  for _, path in ipairs(files_under(folder)) do
    local own = part_of_file(path:sub(#folder + 2))
    for name in support.read_file(path):gmatch(pattern) do
      local used = part_of_use(name, path)
      uses = uses + 1
      if used ~= own and rank(used) <= rank(own) then
        found[#found + 1] = path .. " uses " .. name
      end
    end
  end
  assert(uses > 100, "the pattern finds too little")
  table.sort(found)
  return found
end

describe("the layers", function()
  it("of the core include only downward", function()
    local layers = { "io exchange", "ops text", "shared", "cpu cuda", "table", "primitives", "api" }
    local PARTS = {
      ["backend.h"] = "table",
      ["error.h"] = "table",
      ["tensorops.h"] = "api",
      tensorops = "api",
    }
    local function part_of(path)
      local first = path:match("^[^/]*")
      return PARTS[first] or first == path and "shared" or first
    end
    local function part_of_include(name, path)
      local beside = path:gsub("[^/]*$", name, 1)
      local file = io.open(beside)
      return part_of(file and file:close() and beside:sub(#"core/" + 1) or name)
    end
    assert.same({}, upward_uses("core", '#include "(.-)"', layers, part_of, part_of_include))
  end)

  it("of Lua require only downward", function()
    -- stylua: ignore
    local layers = {
      "command", "prompt bridge", "reference", "init", "files", "pictures", "tree_index",
      "ragged sparse forest elementwise", "text", "tensor", "shared",
    }
    local ranks = ranks_of(layers)
    local function part_of(name)
      local first = name:match("^[%w_]*")
      assert(ranks[first] or not name:find("/"), first .. " is in no layer")
      return first == "" and "init" or ranks[first] and first or "shared"
    end
    local pattern = 'require%("tensorops%.?([%w_.]*)"%)'
    assert.same({}, upward_uses("lua/tensorops", pattern, layers, part_of, part_of))
  end)

  it("leave the FFI to one module", function()
    local users = {}
    for _, path in ipairs(files_under("lua")) do
      users[#users + 1] = support.read_file(path):find('\n[^-\n]*require%("ffi"%)') and path or nil
    end
    assert.same({ "lua/tensorops/native.lua" }, users)
  end)
end)
