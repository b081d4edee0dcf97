-- The statements of earlier prompts. Their file is only ever added to, so that prompts which run at
-- once lose nothing. A tab starts each line of a statement but the first.
local editor = require("libtensorops_editor")

local history = {}

local MOST_BYTES_RECALLED = 64 * 1024

---@return string?
local function find_path()
  local state, home = os.getenv("XDG_STATE_HOME") or "", os.getenv("HOME") or ""
  local folder = state:find("^/") and state or home ~= "" and home .. "/.local/state"
  return folder and folder .. "/tensorops/history" or nil
end

local path = find_path()

---@type string?
local latest

---Gives the editor the end of the file.
function history.recall()
  local file = path and io.open(path, "rb")
  if not file then
    return
  end
  local is_cut = file:seek("end", -MOST_BYTES_RECALLED) ~= nil
  local text = file:read(MOST_BYTES_RECALLED) or ""
  file:close()
  for statement in text:gsub("\n\t", "\r"):gmatch("[^\n]+") do
    if not is_cut then
      latest = statement:gsub("\r", "\n")
      editor.remember(latest)
    end
    is_cut = false
  end
end

---Adds a statement. If the file cannot be written, only this prompt remembers it.
---@param text string
function history.add(text)
  text = text:match("%S.*")
  if text and text ~= latest then
    latest = text
    editor.remember(text)
    if path then
      editor.append(path, text:gsub("\n", "\n\t") .. "\n")
    end
  end
end

return history
