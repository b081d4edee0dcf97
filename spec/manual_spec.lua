-- Runs every example in the README and docs/, and follows every link.
local T = require("tensorops")
local folder = require("spec.support.folder")
local markdown = require("spec.support.manual.markdown")
local run = require("spec.support.manual.run")
local steps_of = require("spec.support.manual.steps")

local DATA = os.getenv("TENSOROPS_DATA") or ""
local BUILD = package.searchpath("libtensorops", package.cpath):match("^(.*)/")

local function succeeds(command, ...)
  local words = { ... }
  for i, word in ipairs(words) do
    words[i] = folder.quote(word)
  end
  return os.execute("exec >/dev/null 2>&1; " .. command:format(unpack(words))) == 0
end

local HAS = {
  ["a GPU"] = #T.devices() > 1,
  -- A plain program does not link cleanly to a library that was built with sanitizers.
  ["an install"] = succeeds(
    "command -v cc && command -v cmake && grep -x TENSOROPS_SANITIZE:STRING= %s/CMakeCache.txt",
    BUILD
  ),
}

-- What a step needs and this machine lacks.
local function lack_of(step)
  local need = step.notes.needs
  assert(need == nil or HAS[need] ~= nil, "no block can need " .. tostring(need))
  return need and not HAS[need] and need or step.notes.data and DATA == "" and "TENSOROPS_DATA"
end

-- Puts what the steps need into the folder that they run in, which is also their HOME.
local function furnish(home, steps)
  assert(succeeds('ln -s "$PWD/scripts" %s', home))
  for _, step in ipairs(steps) do
    for name in (step.notes.data or ""):gmatch("%S+") do
      assert(succeeds('ln -sf "$(realpath -e %s)" %s', DATA .. "/" .. name, home), name)
    end
    if step.notes.needs == "an install" then
      assert(succeeds("cmake --install %s --prefix %s", BUILD, home .. "/.local"))
    end
  end
end

local function comparable(text, varies)
  return ((varies and text:gsub(varies, "~") or text):gsub(" +\n", "\n"))
end

local function check(step, printed, place)
  local output, failures = printed:gsub("%(failed%)\n$", "")
  local shows_error = ("\n" .. (step.output or "")):find("\ntensorops: ")
  assert(failures == 0 or shows_error, place .. " failed:\n" .. output)
  if step.output then
    local varies = step.notes.varies
    local same = comparable(step.output, varies) == comparable(output, varies)
    assert(same, ("%s shows\n%s\nbut prints\n%s"):format(place, step.output, output))
  end
end

local function run_page(page, steps, home)
  furnish(home, steps)
  local printed, rest = run(page, steps, home)
  for i, text in ipairs(printed) do
    check(steps[i], text, page .. ":" .. steps[i].line)
  end
  assert(#printed == #steps and rest == "", rest)
end

describe("the manual's examples", function()
  local path = folder.temp()

  for _, page in ipairs(markdown.pages()) do
    describe("in " .. page, function()
      local steps = {}
      for _, step in ipairs(steps_of(page)) do
        local lack = lack_of(step)
        if lack then
          pending(("at line %d, need %s"):format(step.line, lack))
        else
          steps[#steps + 1] = step
        end
      end
      if #steps > 0 then
        it("give what they show", function()
          run_page(page, steps, path())
        end)
      end
    end)
  end

  for fault, case in pairs({
    ["a wrong result"] = { "```lua\n1 + 1 --> 3\n```\n", "page.md:2" },
    ["wrong output"] = { "```lua\nprint(2)\n```\n\n```text\n3\n```\n", "but prints\n2" },
    ["output that is not shown"] = { "```lua\nprint(2)\n```\n", "but prints\n2" },
    ["a wrong transcript"] = { "```console\n$ echo 2\n3\n```\n", "but prints\n2" },
    ["a command that fails"] = { "```sh\nfalse\ntrue\n```\n", "page.md:1 failed" },
    ["a block that nothing runs"] = { "```c\nint x;\n```\n", "nothing runs this block" },
    ["a misspelt note"] = { "<!-- not ran: x -->\n```sh\ntrue\n```\n", "unknown note" },
  }) do
    it("would not pass with " .. fault, function()
      local page = folder.write(path("page.md"), case[1])
      local passed, problem = pcall(function()
        run_page(page, steps_of(page), path())
      end)
      assert.is_false(passed)
      assert.matches(case[2], tostring(problem), 1, true)
    end)
  end
end)

describe("the manual's links", function()
  local function destination(page, link)
    local file, anchor = link:match("^([^#]*)#?(.*)$")
    file = file == "" and page or page:gsub("[^/]*$", "") .. file
    return (file:gsub("[^/]+/%.%./", "")), anchor
  end

  local function exists(path)
    local file = io.open(path)
    return file and file:close()
  end

  it("lead to files and headings that exist", function()
    local broken = {}
    for _, page in ipairs(markdown.pages()) do
      for _, link in ipairs(markdown.links(page)) do
        local file, anchor = destination(page, link)
        local is_found = exists(file) and (anchor == "" or markdown.anchors(file)[anchor])
        if not (is_found or link:find("^https://")) then
          broken[#broken + 1] = page .. ": " .. link
        end
      end
    end
    assert.equal("", table.concat(broken, "\n"))
  end)

  it("lead from the README to every page", function()
    local queue, reached = { "README.md" }, { ["README.md"] = true }
    for _, page in ipairs(queue) do
      for _, link in ipairs(markdown.links(page)) do
        local file = destination(page, link)
        if file:find("^docs/.*%.md$") and not reached[file] then
          queue[#queue + 1], reached[file] = file, true
        end
      end
    end
    for _, page in ipairs(markdown.pages()) do
      assert(reached[page], "no link leads to " .. page)
    end
  end)
end)
