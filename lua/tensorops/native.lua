-- The one module that touches the FFI: it loads the library, and lends the rest what they need.
local ffi = require("ffi")
local version = require("tensorops.version")

local function load_library()
  local path, tried = package.searchpath("libtensorops", package.cpath)
  if not path then
    error("tensorops: its native library is not built, or not on package.cpath:" .. tried, 0)
  end
  -- A name without a slash would be looked for among the system's libraries.
  local library = ffi.load(path:find("/", 1, true) and path or "./" .. path)
  ffi.cdef("const char *tops_version(void); const char *tops_ffi_declarations(void);")
  local found = ffi.string(library.tops_version())
  if found ~= version then
    local message = "tensorops: the Lua modules are version %s, but %s is version %s; reinstall"
    error(message:format(version, path, found), 0)
  end
  -- Declarations outlive package.loaded, and cannot be made twice.
  if not pcall(ffi.sizeof, "tops_error") then
    ffi.cdef(ffi.string(library.tops_ffi_declarations()))
  end
  return library
end

local native = {
  ---The functions and constants of tensorops.h. Holding this keeps the library loaded.
  ---@type any
  C = load_library(),
  ---@type fun(declaration: string): any
  ctype = ffi.typeof,
  ---@type fun(ctype: any, value: any): boolean
  istype = ffi.istype,
  ---@type fun(ctype: any, value: any): any
  cast = ffi.cast,
  ---@type fun(text: any, length?: integer): string
  string = ffi.string,
  ---@type fun(ctype: any, metatable: table): any
  metatype = ffi.metatype,
  ---@type fun(ctype: any, field: string): integer
  offsetof = ffi.offsetof,
  ---@type fun(value: any): integer
  sizeof = ffi.sizeof,
  ---@type fun(target: any, source: any, bytes: integer)
  copy = ffi.copy,
}

---Declares functions of the system's C library, and gives that library.
---@param declarations string
---@return any
function native.system(declarations)
  ffi.cdef(declarations)
  return ffi.C
end

local words = ffi.typeof("const int32_t *")
local HIGH_WORD = ffi.abi("le") and 1 or 0
local NAN = 0 / 0

---Reads a double. LuaJIT would take some NaN payloads for references, so none may reach it.
---@param doubles any
---@param position integer
---@return number
function native.read_double(doubles, position)
  local high = native.cast(words, doubles)[2 * position + HIGH_WORD]
  return bit.band(high, 0x7fffffff) > 0x7ff00000 and NAN or doubles[position]
end

---How many bytes lie behind a value: math.huge for a pointer, and -1 if it is no memory at all.
---@param source any
---@return number
function native.bytes_behind(source)
  if type(source) == "string" then
    return #source
  elseif type(source) ~= "cdata" or source == nil then
    return -1
  end
  local declaration = tostring(source):match("^cdata<(.*)>: ") or ""
  if declaration:find("%*[%a ]*$") or declaration:find("(*)[", 1, true) then
    return math.huge
  end
  return declaration:find("%]$") and ffi.sizeof(source) or -1
end

return native
