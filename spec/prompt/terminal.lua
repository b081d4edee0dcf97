-- Runs the command on a pseudo-terminal. Every wait is for something that it prints.
local busted = require("busted")
local ffi = require("ffi")
local folder = require("spec.support.folder")

ffi.cdef([[
  int posix_openpt(int flags);
  int unlockpt(int master);
  const char *ptsname(int master);
  int ioctl(int descriptor, unsigned long request, ...);
  int poll(void *descriptors, unsigned long count, int milliseconds);
  long read(int descriptor, void *bytes, size_t size);
  long write(int descriptor, const void *bytes, size_t size);
  int close(int descriptor);
  int posix_spawnattr_init(void *attributes);
  int posix_spawnattr_setflags(void *attributes, short flags);
  int posix_spawnp(int *id, const char *, void *, void *, const char **, char **);
  int waitpid(int id, int *status, int options);
  int kill(int id, int signal);
  int tcgetattr(int descriptor, void *modes);
  extern char **environ;
]])
local C = ffi.C

local O_RDWR, O_NOCTTY, O_NONBLOCK, O_CLOEXEC = 2, 0x100, 0x800, 0x80000
local POLLIN, POLLOUT, POSIX_SPAWN_SETSID, TIOCSWINSZ, SIGKILL = 1, 4, 0x80, 0x5414, 9
local PATIENCE_MS = 60000

-- The editor turns the marking of pastes on when it starts to read, and off when it has a line.
local READING, RUNNING = "\27[?2004h", "\27[?2004l"

local Terminal = {}
Terminal.__index = Terminal

-- Waits until it can read, or write if asked, and takes in what has come. False once it has closed.
function Terminal:pump(events)
  local request = ffi.new("int[2]", self.master, POLLIN + (events or 0))
  assert(C.poll(request, 1, PATIENCE_MS) ~= 0, "nothing came after: " .. self.unread)
  local bytes = ffi.new("char[65536]")
  local size = C.read(self.master, bytes, 65536)
  local EIO = 5
  local is_closed = size < 0 and ffi.errno() == EIO
  local text = ffi.string(bytes, size > 0 and size or 0)
  self.unread, self.transcript = self.unread .. text, self.transcript .. text
  return not is_closed
end

function Terminal:press(keys)
  while #keys > 0 do
    assert(self:pump(POLLOUT), "it ended after: " .. self.unread)
    keys = keys:sub(math.max(tonumber(C.write(self.master, keys, #keys)), 0) + 1)
  end
end

-- Gives what came before the text, without colours or carriage returns.
function Terminal:await(text)
  while not self.unread:find(text, 1, true) do
    assert(self:pump(), "it ended after: " .. self.unread)
  end
  local first, last = self.unread:find(text, 1, true)
  local before = self.unread:sub(1, first - 1)
  self.unread = self.unread:sub(last + 1)
  return (before:gsub("\27%[[%d;]*m", ""):gsub("\r", ""))
end

function Terminal:await_prompt()
  return self:await(READING)
end

-- Presses keys that end a line, and waits until that is read.
function Terminal:submit(keys)
  self:press(keys)
  return self:await(RUNNING)
end

-- Types a line, and gives what is printed before the next prompt.
function Terminal:enter(line)
  self:submit(line .. "\r")
  return self:await_prompt()
end

function Terminal:paste(text)
  return self:enter("\27[200~" .. text .. "\27[201~")
end

-- The flags of the terminal's modes, and its control characters.
function Terminal:modes()
  local modes = ffi.new("char[60]")
  assert(C.tcgetattr(self.master, modes) == 0)
  return ffi.string(modes, 60)
end

-- Waits for the end, and gives the exit status as a shell would.
function Terminal:await_exit()
  repeat
    local is_open = self:pump()
  until not is_open
  return self:reap()
end

function Terminal:reap()
  local status = ffi.new("int[1]")
  C.waitpid(self.id, status, 0)
  self.id = nil
  local signal = status[0] % 128
  return signal > 0 and 128 + signal or status[0] / 256
end

local function spawn(shell_line)
  local master = C.posix_openpt(O_RDWR + O_NOCTTY + O_NONBLOCK + O_CLOEXEC)
  assert(master >= 0 and C.unlockpt(master) == 0, "there is no pseudo-terminal")
  C.ioctl(master, TIOCSWINSZ, ffi.new("unsigned short[4]", 24, 80))
  local self = setmetatable({ master = master, unread = "", transcript = "" }, Terminal)
  self.first_modes = self:modes()

  -- The first terminal that the leader of a new session opens is the one that sends it signals.
  local line = ("exec <>%s >&0 2>&0; %s"):format(ffi.string(C.ptsname(master)), shell_line)
  local attributes, id = ffi.new("int64_t[64]"), ffi.new("int[1]")
  C.posix_spawnattr_init(attributes)
  C.posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID)
  local words = ffi.new("const char *[4]", "sh", "-c", line, nil)
  assert(C.posix_spawnp(id, "sh", nil, attributes, words, C.environ) == 0, line)
  self.id = id[0]
  return self
end

-- Call it in a describe block. It gives start(options), and the paths of a spec's own home folder.
-- `options.env` and `options.arguments` are in the shell's words.
return function()
  local started = {}
  busted.after_each(function()
    for _, terminal in ipairs(started) do
      if terminal.id then
        C.kill(terminal.id, SIGKILL)
        terminal:reap()
      end
      C.close(terminal.master)
    end
    started = {}
  end)
  local home = folder.temp()

  local function start(options)
    options = options or {}
    local line = "exec env HOME=%s XDG_STATE_HOME= NO_COLOR= EDITRC= TERM=xterm %s bin/tensorops %s"
    local terminal =
      spawn(line:format(folder.quote(home()), options.env or "", options.arguments or ""))
    started[#started + 1] = terminal
    terminal.greeting = terminal:await(options.ready or READING)
    return terminal
  end
  return start, home
end
