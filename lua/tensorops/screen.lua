-- What the C library and the environment know of the terminal, and how wide a text is on one.
local native = require("tensorops.native")

local screen = { STDIN = 0, STDOUT = 1, STDERR = 2 }

-- Under names of our own, so that a script may declare the same functions in its own way.
local libc = native.system([[
  int tensorops_ioctl(int descriptor, unsigned long request, ...) __asm__("ioctl");
  void *tensorops_newlocale(int mask, const char *name, void *base) __asm__("newlocale");
  void *tensorops_uselocale(void *locale) __asm__("uselocale");
  ssize_t tensorops_mbstowcs(wchar_t *wide, const char *text, size_t most) __asm__("mbstowcs");
  int tensorops_wcwidth(wchar_t character) __asm__("wcwidth");
]])
local TIOCGWINSZ, LC_CTYPE_MASK = 0x5413, 1
local USUAL_COLUMNS, USUAL_LINES = 80, 33

local window, wide_text = native.ctype("uint16_t[4]")(), native.ctype("wchar_t[?]")
local utf8_locale

---@param descriptor integer
---@return boolean
function screen.is_terminal(descriptor)
  return libc.tensorops_ioctl(descriptor, TIOCGWINSZ, window) == 0
end

---Where there is no terminal, or it does not know its size, COLUMNS may give the width.
---@param descriptor integer
---@return integer columns
---@return integer lines
function screen.size(descriptor)
  if screen.is_terminal(descriptor) and window[1] > 0 then
    return window[1], window[0] > 0 and window[0] or USUAL_LINES
  end
  return tonumber((os.getenv("COLUMNS") or ""):match("^[1-9]%d*$")) or USUAL_COLUMNS, USUAL_LINES
end

---Whether it is a terminal that can be sent escape sequences.
---@param descriptor integer
---@return boolean
function screen.is_capable(descriptor)
  local kind = screen.is_terminal(descriptor) and os.getenv("TERM") or ""
  return kind ~= "" and kind ~= "dumb"
end

---@param descriptor integer
---@return boolean
function screen.has_colour(descriptor)
  return screen.is_capable(descriptor) and (os.getenv("NO_COLOR") or "") == ""
end

---The columns that UTF-8 takes: two for a wide character, and none for a combining one.
---@param text string
---@return integer
function screen.width(text)
  utf8_locale = utf8_locale or libc.tensorops_newlocale(LC_CTYPE_MASK, "C.UTF-8", nil)
  local characters, width = wide_text(#text), 0
  local before = libc.tensorops_uselocale(utf8_locale)
  for i = 0, tonumber(libc.tensorops_mbstowcs(characters, text, #text)) - 1 do
    -- One that is too new for the C library gives -1.
    width = width + math.abs(libc.tensorops_wcwidth(characters[i]))
  end
  libc.tensorops_uselocale(before)
  return width
end

return screen
