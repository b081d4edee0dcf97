-- Runs the checkout's tensorops command.
local folder = require("spec.support.folder")

-- Gives { status, out, err }. `arguments.input` names a file for standard input.
return function(arguments)
  local words, errors = { "bin/tensorops" }, os.tmpname()
  for _, argument in ipairs(arguments) do
    words[#words + 1] = folder.quote(argument)
  end
  local input = folder.quote(arguments.input or "/dev/null")
  local line = ('%s <%s 2>%s; echo ".$?"'):format(
    table.concat(words, " "),
    input,
    folder.quote(errors)
  )
  local pipe = assert(io.popen(line))
  local out, status = pipe:read("*a"):match("^(.*)%.(%d+)\n$")
  pipe:close()
  local err = folder.read(errors)
  os.remove(errors)
  return { status = tonumber(status), out = out, err = err }
end
