local T = require("tensorops")
local array = require("spec.support.array")
local support = require("spec.support")

local quote = support.shell_quote

local COMPRESSORS = { gz = "gzip", bz2 = "bzip2", xz = "xz", zst = "zstd" }

local function shell(command)
  local pipe = assert(io.popen("exec 2>&1; " .. command))
  local output = pipe:read("*a")
  pipe:close()
  return output
end

-- The command that runs Lua code in a process of its own.
local function lua(code)
  local paths = ("package.path, package.cpath = %q, %q "):format(package.path, package.cpath)
  return "luajit -e " .. quote(paths .. "local T = require('tensorops') " .. code)
end

describe("load and save", function()
  local path = support.temp_folder()
  local noise = array.to_tensor(array.random(support.random(1), "int32", { 50000 }))

  local function listing()
    return shell("ls -A " .. quote(path()))
  end

  describe("choose the format", function()
    it("by the extension, in any letter case, or by name", function()
      T.save(path("a.b.NpY"), noise)
      assert.same_bits(noise, T.load(path("a.b.NpY")))
      T.save(path("x.ptb"), noise, { format = "npy" })
      assert.same_bits(noise, T.load(path("x.ptb"), { format = "npy" }))
    end)

    it("or list the formats", function()
      for _, name in ipairs({ "trees.txt", "trees.txt.gz", "a.npy/b", "npy", "x.gz", "-" }) do
        assert.refuses(function()
          T.load(name)
        end, name, '"npy"', '"ptb"')
      end
    end)

    it("or name the misspelling", function()
      assert.refuses(function()
        T.load("trees.txt", { format = "pbt" })
      end, 'did you mean "ptb"')
      assert.refuses(function()
        T.load("trees.txt", { fromat = "ptb" })
      end, 'did you mean "format"')
    end)
  end)

  it("name a path that cannot be used, and why", function()
    assert.refuses(function()
      T.load(path("none\27.npy"))
    end, [[none\x1B.npy]], "No such file")
    assert.refuses(function()
      T.load(path(), { format = "ptb" })
    end, path(), "directory")
    assert.refuses(function()
      T.save(path(("deep/"):rep(100) .. "x.npy"), noise)
    end, "deep/x.npy", "No such file")
    assert.refuses(function()
      T.save(path("x\0.npy"), noise)
    end, "zero byte")
    assert.equal("", listing())
  end)

  for extension, program in pairs(COMPRESSORS) do
    describe("under ." .. extension, function()
      local name = "x.npy." .. extension:upper()

      it("keep a value, and refuse the file when it is cut", function()
        T.save(path(name), noise)
        assert.same_bits(noise, T.load(path(name)))
        local whole = support.read_file(path(name))
        for _, size in ipairs({ 0, 20, math.floor(#whole / 2), #whole - 1 }) do
          support.write_file(path(name), whole:sub(1, size))
          assert.refuses(function()
            T.load(path(name))
          end, name, size > 0 and "cut short" or "empty")
        end
      end)

      it("refuse the file when a bit of it has changed", function()
        T.save(path(name), noise)
        local whole = support.read_file(path(name))
        for _, at in ipairs({ 1000, 100000, #whole - 6 }) do
          local changed = string.char(bit.bxor(whole:byte(at), 4))
          support.write_file(path(name), whole:sub(1, at - 1) .. changed .. whole:sub(at + 1))
          assert.refuses(function()
            T.load(path(name))
          end, name)
        end
      end)

      if shell("command -v " .. program) == "" then
        pending("needs the program " .. program)
        return
      end

      it("write what " .. program .. " reads", function()
        T.save(path("x.npy"), noise)
        T.save(path(name), noise)
        local unpacked = shell(program .. " -d <" .. quote(path(name)))
        assert.is_true(support.read_file(path("x.npy")) == unpacked)
      end)

      it("read what it writes, in several parts or empty", function()
        local file = path("x.ptb." .. extension)
        shell(('for w in a b; do echo "(X $w)" | %s; done >%s'):format(program, quote(file)))
        assert.same({ "a", "b" }, T.load(file).word:to_table())
        shell(program .. " </dev/null >" .. quote(file))
        assert.equal(0, #T.load(file).forest)
      end)

      it("refuse a later part whose start is damaged", function()
        local part = shell("echo '(X a)' | " .. program)
        local file = support.write_file(path("x.ptb." .. extension), part .. "?" .. part:sub(2))
        assert.refuses(function()
          T.load(file)
        end, "cannot unpack")
      end)
    end)
  end

  it("let zeros pad a gzip file, as gzip does", function()
    local padded = shell("echo '(X a)' | gzip") .. ("\0"):rep(500)
    assert.same({ "a" }, T.load(support.write_file(path("x.ptb.gz"), padded)).word:to_table())
  end)

  it("stop unpacking at max_unpacked", function()
    T.save(path("x.npy.gz"), T.zeros({ 100000 }))
    assert.equal(100000, #T.load(path("x.npy.gz"), { max_unpacked = 800128 }))
    assert.refuses(function()
      T.load(path("x.npy.gz"), { max_unpacked = 800127 })
    end, 800127, "max_unpacked")
  end)

  it("take no memory for what a header on standard input only claims", function()
    T.save(path("x.npy"), noise)
    local bytes = support.read_file(path("x.npy")):gsub("50000,%), }    ", "500000000,), }")
    local code = "print(pcall(T.load, '-', { format = 'npy' })) print(T.memory('cpu').peak)"
    local output = shell(lua(code) .. " <" .. quote(support.write_file(path("x.npy"), bytes)))
    assert.matches("standard input: the file is cut short.*\n0\n$", output)
  end)

  it("refuse a line without end #slow", function()
    local endless = "tr '\\0' a </dev/zero 2>/dev/null | "
    assert.matches(":1: .* 256 MiB", shell(endless .. lua("T.load('-', { format = 'ptb' })")))
  end)

  it("use standard input and output, in order with what Lua prints", function()
    local save = "T.save('-', T.tensor({ 4, 5 }), { format = 'npy' })"
    local load = lua("print(T.load('-', { format = 'npy' })[1])")
    assert.equal("5\n", shell(lua(save) .. " | " .. load))
    assert.equal("5\n", shell(lua(save) .. " | gzip | " .. load))
    assert.matches(
      "^before\x93NUMPY.*after$",
      shell(lua("io.write('before') " .. save .. " io.write('after')"))
    )
  end)

  it("read standard input from where io.read left off", function()
    local code = lua("io.read() local s = T.load('-', { format = 'lines' }) print(#s, s[0])")
    assert.equal("4999\t2\n", shell("seq 5000 | " .. code))
    local file = support.write_file(path("in"), "a\nb\nc\n")
    assert.equal("2\tb\n", shell(code .. " <" .. quote(file)))
  end)

  it("save no line that is too long to load #slow", function()
    local half = ("a"):rep(2 ^ 27)
    local longest = T.strings({ half .. half })
    T.save(path("long.lines"), longest)
    assert.is_true(T.equal(longest, T.load(path("long.lines"))))
    for name, value in pairs({
      ["long.lines"] = T.strings({ half .. half .. "a" }),
      ["long.csv"] = { text = longest },
      ["long.jsonl"] = { text = longest },
    }) do
      support.write_file(path(name), "old")
      assert.refuses(function()
        T.save(path(name), value)
      end, "256 MiB", "safetensors")
      assert.equal("old", support.read_file(path(name)))
    end
  end)

  it("join what else goes to a file, when they are given its descriptor by name", function()
    local log = quote(path("log"))
    shell("ln -s /dev/stdout " .. quote(path("link")))
    for _, name in ipairs({ "/dev/stdout", "/dev/fd/3", "/proc/self/fd/1", path("link") }) do
      local save = ("T.save(%q, T.strings({ 'c' }), { format = 'lines' })"):format(name)
      local job = lua("print('b') " .. save .. " print('d')")
      shell(("echo a >%s; %s >>%s 3>&1"):format(log, job, log))
      assert.equal("a\nb\nc\nd\n", support.read_file(path("log")))
    end
  end)

  describe("replace a file", function()
    it("keeping its permissions and the links to it", function()
      support.write_file(path("real"), "old")
      shell(("cd %s; chmod 640 real; ln -s real a.npy; ln -s new b.npy"):format(quote(path())))
      T.save(path("a.npy"), noise)
      T.save(path("b.npy"), noise)
      assert.same_bits(noise, T.load(path("real"), { format = "npy" }))
      assert.same_bits(noise, T.load(path("new"), { format = "npy" }))
      assert.equal("640\n", shell("stat -c %a " .. quote(path("real"))))
      assert.equal("a.npy\nb.npy\nnew\nreal\n", listing())
    end)

    -- Past the limit on a file's size, a write fails as on a full disk, or kills the process.
    for _, name in ipairs({ "x.npy", "x.npy.gz", "x.npy.xz", "x.npy.zst" }) do
      local function save_past_limit(prelude)
        support.write_file(path(name), "old")
        local save = lua(("T.save(%q, T.rand({ 50000 })) print('saved')"):format(path(name)))
        return shell(prelude .. "ulimit -c 0; ulimit -f 100; " .. save)
      end

      it("or leave " .. name .. " whole when a write fails", function()
        assert.matches(name .. ": cannot write: File too large", save_past_limit("trap '' XFSZ; "))
        assert.equal("old", support.read_file(path(name)))
        assert.equal(name .. "\n", listing())
      end)

      it("or leave " .. name .. " whole when the process is killed", function()
        assert.not_matches("saved", save_past_limit(""))
        assert.equal("old", support.read_file(path(name)))
      end)
    end

    if shell("unshare -rm mount -t tmpfs none /tmp") ~= "" then
      pending("needs to mount a small disk in a namespace of its own")
    else
      it("or leave it whole, and nothing beside it, when the disk is full", function()
        local save = lua(("T.save(%q, T.rand({ 50000 }))"):format(path("x.npy")))
        local job = "mount -t tmpfs -o size=64k none $0; echo old >$0/x.npy; %s; cat $0/*; ls -A $0"
        local output = shell(("unshare -rm sh -c %s %s"):format(quote(job:format(save)), path()))
        assert.matches("x.npy: cannot write: No space left on device.*\nold\nx.npy\n$", output)
      end)
    end

    it("but write straight into a named pipe", function()
      local pipe = path("pipe.npy")
      local save = lua(("T.save(%q, T.tensor({ 4, 5 }))"):format(pipe))
      local load = lua(("print(T.load(%q)[1])"):format(pipe))
      local command = ("mkfifo %s; timeout 20 %s & timeout 20 %s; wait"):format(
        quote(pipe),
        save,
        load
      )
      assert.equal("5\n", shell(command))
      assert.equal("p", shell("ls -l " .. quote(pipe)):sub(1, 1))
    end)
  end)
end)
