-- Specs against what another library works out, in the Python that TENSOROPS_PYTHON names.
local T = require("tensorops")
local assert = require("luassert")
local busted = require("busted")
local folder = require("spec.support.folder")
local support = require("spec.support")

local PYTHON = os.getenv("TENSOROPS_PYTHON") or ""

local function python(arguments)
  local pipe = assert(io.popen(support.shell_quote(PYTHON) .. " " .. arguments))
  local output = pipe:read("*a")
  pipe:close()
  return output
end

local function is_installed(peer)
  local answer =
    python(("-c 'import importlib.util as u; print(bool(u.find_spec(%q)))'"):format(peer))
  assert(answer ~= "", "TENSOROPS_PYTHON does not run: " .. PYTHON)
  return answer == "True\n"
end

-- Declares body's specs, which walk cases with `for name, case in each_case(kind)`. A case is a
-- table of tensors and sparse matrices by name.
-- `command` is a script in spec/peers and its arguments, to which a folder for the cases is added.
return function(peer, command, body)
  if PYTHON == "" then
    return busted.pending("needs TENSOROPS_PYTHON to name a Python with " .. peer)
  elseif not is_installed(peer) then
    return busted.pending("needs " .. peer .. " in the Python that TENSOROPS_PYTHON names")
  end

  local root, listing
  busted.lazy_setup(function()
    root = folder.make()
    listing = python(("spec/peers/%s %s && echo done"):format(command, support.shell_quote(root)))
    assert.matches("done\n$", listing)
  end)
  busted.lazy_teardown(function()
    folder.remove(root)
  end)

  support.each_device(function(device)
    body(function(kind)
      assert.matches(kind .. "%-", listing)
      local next_listed = listing:gmatch("(" .. kind .. "%-%S+) ([^\n]+)")
      return function()
        local name, files = next_listed()
        local case = {}
        for file in (files or ""):gmatch("%S+") do
          case[file:match("^[^.]+")] =
            T.load(("%s/%s/%s"):format(root, name, file), { device = device })
        end
        return name, case
      end
    end)
  end)
end
