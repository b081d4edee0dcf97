-- What the C library knows of the screen: its size, and how wide a text is on it.
local native = require("tensorops.native")

local screen = {}

-- Under names of our own, so that a script may declare the same functions in its own way.
local libc = native.system([[
  int tensorops_ioctl(int descriptor, unsigned long request, ...) __asm__("ioctl");
  void *tensorops_newlocale(int mask, const char *name, void *base) __asm__("newlocale");
  void *tensorops_uselocale(void *locale) __asm__("uselocale");
  ssize_t tensorops_mbstowcs(wchar_t *wide, const char *text, size_t most) __asm__("mbstowcs");
  int tensorops_wcwidth(wchar_t character) __asm__("wcwidth");
]])
local STDOUT, TIOCGWINSZ, LC_CTYPE_MASK = 1, 0x5413, 1

local window_size, wide_text = native.ctype("uint16_t[4]"), native.ctype("wchar_t[?]")
local utf8_locale = libc.tensorops_newlocale(LC_CTYPE_MASK, "C.UTF-8", nil)

---The size of the terminal on standard output: 0 if that does not know, and nil if there is none.
---@return integer? columns
---@return integer? lines
function screen.size()
  local size = window_size()
  if libc.tensorops_ioctl(STDOUT, TIOCGWINSZ, size) ~= 0 then
    return nil, nil
  end
  return size[1], size[0]
end

---Whether the environment lets a terminal be sent colours.
---@return boolean
function screen.allows_colour()
  return (os.getenv("NO_COLOR") or "") == "" and os.getenv("TERM") ~= "dumb"
end

---The columns that UTF-8 takes: two for a wide character, and none for a combining one.
---@param text string
---@return integer
function screen.width(text)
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
