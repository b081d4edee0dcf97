local T = require("tensorops")
local support = require("spec.support")

local python = os.getenv("TENSOROPS_PYTHON") or ""

describe("tables beside pandas and Python", function()
  local path = support.temp_folder()

  if python == "" then
    pending("needs TENSOROPS_PYTHON to name a Python with pandas")
    return
  end

  local function run(action)
    local quote = support.shell_quote
    local command = "%s spec/files/pandas_tables.py %s %s 2>&1"
    local pipe = assert(io.popen(command:format(quote(python), action, quote(path()))))
    local output = pipe:read("*a")
    pipe:close()
    assert.equal("done\n", output)
  end

  it("reads what they write, and they read the copies with the same bits", function()
    run("write")
    local names = "commas.csv quoted.csv german.csv tabs.tsv rows.jsonl numerals.csv"
    for name in names:gmatch("%S+") do
      T.save(path("copy-" .. name), (T.load(path(name))))
    end
    run("check")
  end)
end)
