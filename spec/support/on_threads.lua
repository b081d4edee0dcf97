-- Calls a module's function in several Lua states at once, each on a thread of its own.
local ffi = require("ffi")

ffi.cdef([[
  void *luaL_newstate(void);
  void luaL_openlibs(void *state);
  int luaL_loadstring(void *state, const char *code);
  void lua_pushstring(void *state, const char *text);
  int lua_pcall(void *state, int arguments, int results, int handler);
  double lua_tonumber(void *state, int index);
  void lua_close(void *state);
  int pthread_barrier_init(void *barrier, const void *attributes, unsigned count);
  int pthread_create(uintptr_t *thread, const void *attributes, void *start, void *argument);
  int pthread_join(uintptr_t thread, void **result);
]])
local C = ffi.C

-- Runs in a new state, and gives the address of its thread's function. An error ends the process,
-- since the others may be waiting.
local PREPARE = [[
  local ffi, module, arguments = require("ffi"), ..., { select(2, ...) }
  ffi.cdef("int pthread_barrier_wait(void *barrier);")
  local start = ffi.cast("void *(*)(void *)", function(barrier)
    local function meet()
      ffi.C.pthread_barrier_wait(barrier)
    end
    meet()
    xpcall(function()
      require(module)(meet, unpack(arguments))
    end, function(problem)
      io.stderr:write(debug.traceback(problem), "\n")
      os.exit(1)
    end)
  end)
  return tonumber(ffi.cast("uintptr_t", start))
]]

local function prepare(state, words)
  C.luaL_openlibs(state)
  assert(C.luaL_loadstring(state, (jit.status() and "" or "jit.off() ") .. PREPARE) == 0)
  for _, word in ipairs(words) do
    C.lua_pushstring(state, tostring(word))
  end
  assert(C.lua_pcall(state, #words, 1, 0) == 0)
  return ffi.cast("void *", C.lua_tonumber(state, -1))
end

-- Each call is { module, argument... }. The function gets `meet`, which waits until all have called
-- it, and then the arguments as strings. The states load their modules together, and are closed.
return function(calls)
  local barrier, states, threads = ffi.new("int64_t[16]"), {}, ffi.new("uintptr_t[?]", #calls)
  assert(C.pthread_barrier_init(barrier, nil, #calls) == 0)
  for i, call in ipairs(calls) do
    states[i] = C.luaL_newstate()
    assert(C.pthread_create(threads + i - 1, nil, prepare(states[i], call), barrier) == 0)
  end
  for i, state in ipairs(states) do
    assert(C.pthread_join(threads[i - 1], nil) == 0)
    C.lua_close(state)
  end
  return barrier -- which must outlive the threads
end
