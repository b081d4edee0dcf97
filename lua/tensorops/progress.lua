-- The line that long work keeps on a terminal's standard error.
local args = require("tensorops.args")
local call = require("tensorops.call")
local entry = require("tensorops.entry")
local native = require("tensorops.native")
local screen = require("tensorops.screen")
local words = require("tensorops.words")

local C = native.C

---@class tensorops
local T = require("tensorops.namespace")

local progress = {}

local BAR_CELLS = 20
local ERASE = "\r\27[K"
-- A line that wrapped on a narrow terminal could not be erased.
local NO_WRAP, WRAP = "\27[?7l", "\27[?7h"

local is_wanted = true

-- The prompt's Ctrl-C spares the library's own Lua, so this empty function is where it can strike.
local allow_interrupt = assert(load("", "=progress"))
jit.off(allow_interrupt)

---Says whether long loads, saves and index builds show their progress when standard error is a
---terminal, as they do at first.
---```lua
---T.set_progress(false)
---T.set_progress(true)
---```
---@param shown boolean
function T.set_progress(shown)
  if shown == nil then
    entry.fail("shown must be true or false, got nil")
  end
  is_wanted = args.boolean(shown, "shown")
end

---@param done number Bytes, if there is no total.
---@param total number Negative if it is not known.
---@return string
local function extent(done, total)
  if total <= 0 then
    return ("%.1f MB"):format(done / 1e6)
  end
  local share = math.min(done / total, 1)
  local filled = math.floor(share * BAR_CELLS)
  local bar = ("#"):rep(filled) .. ("."):rep(BAR_CELLS - filled)
  return ("[%s] %3d%%"):format(bar, math.floor(share * 100))
end

---Runs a job of the library's own, showing the title and its progress if it takes long.
---@param title string Fit for a terminal.
---@param job function
---@param ... any
---@return any ...
function progress.during(title, job, ...)
  if not (is_wanted and screen.is_capable(screen.STDERR)) then
    return job(...)
  end
  local is_drawn = false
  local watcher = native.cast("tops_progress_watcher", function(_, done, total)
    allow_interrupt()
    is_drawn = true
    local line = title .. "  " .. extent(assert(tonumber(done)), assert(tonumber(total)))
    io.stderr:write(ERASE .. NO_WRAP .. line .. WRAP)
  end)

  local function finish(succeeded, ...)
    C.tops_watch_progress(nil, nil)
    call.may_call_back = false
    watcher:free()
    if is_drawn then
      io.stderr:write(ERASE)
    end
    if not succeeded then
      entry.rethrow((...))
    end
    return ...
  end
  call.may_call_back = true
  C.tops_watch_progress(watcher, nil)
  return finish(pcall(job, ...))
end

---The same for a job on a file, unless that is the terminal, where the line would be in its way.
---@param verb "loading"|"saving"
---@param path string
---@param job function
---@param ... any
---@return any ...
function progress.on_file(verb, path, job, ...)
  if path ~= "-" then
    return progress.during(verb .. " " .. words.quote(path:match("[^/]*$")), job, ...)
  elseif screen.is_terminal(verb == "loading" and screen.STDIN or screen.STDOUT) then
    return job(...)
  end
  return progress.during(verb, job, ...)
end

return progress
