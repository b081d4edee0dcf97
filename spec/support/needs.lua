-- Blocks of specs that need something of the machine, and say so when it is missing.
local T = require("tensorops")
local busted = require("busted")

local needs = {}

-- A body gets the device's name, and tensor(nested, dtype), which makes a tensor there.
local function declare(body, device)
  body(device, function(nested, dtype)
    return T.tensor(nested, { dtype = dtype, device = device })
  end)
end

-- Declares body's specs, tagged #cuda. Without a GPU they are pending, or fail if one is required.
function needs.with_gpu(body)
  busted.describe("on #cuda", function()
    if #T.devices() > 1 then
      declare(body, "cuda")
    elseif os.getenv("TENSOROPS_REQUIRE_CUDA") == "1" then
      busted.it("has the GPU that TENSOROPS_REQUIRE_CUDA=1 asks for", function()
        T.zeros({ 1 }, { device = "cuda" })
        error("T.devices() lists no GPU")
      end)
    else
      busted.pending("needs a GPU")
    end
  end)
end

-- Declares body's specs once for each device, tagged with its name.
function needs.each_device(body)
  busted.describe("on #cpu", function()
    declare(body, "cpu")
  end)
  needs.with_gpu(body)
end

-- Declares body's specs with the path of a public data file, such as "trees/sst_dev.txt".
function needs.with_data(name, body)
  busted.describe("with " .. name, function()
    local root = os.getenv("TENSOROPS_DATA") or ""
    if root == "" then
      busted.pending("needs TENSOROPS_DATA to name the folder that holds it")
    else
      body(root .. "/" .. name)
    end
  end)
end

return needs
