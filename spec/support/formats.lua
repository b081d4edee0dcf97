-- What the specs of text formats share.
local T = require("tensorops")
local busted = require("busted")
local folder = require("spec.support.folder")
local luassert = require("luassert")

-- Call it in a describe block, with a file name whose extension chooses the format.
return function(name)
  local path = folder.temp()
  local file = { path = path }

  function file.load(text, device)
    return T.load(folder.write(path(name), text), { device = device })
  end

  -- Gives the text.
  function file.save(value, options)
    T.save(path(name), value, options)
    return folder.read(path(name))
  end

  function file.round_trip(value, device)
    T.save(path(name), value)
    return T.load(path(name), { device = device })
  end

  -- Each case is { text, line, words of the message... }, the line being false if none is at fault.
  function file.refuses_to_load(cases)
    for fault, case in pairs(cases) do
      busted.it("names the file, the line and the cause for " .. fault, function()
        local written = folder.write(path(name), case[1])
        luassert.refuses(function()
          T.load(written)
        end, name .. (case[2] and ":" .. case[2] or "") .. ": ", unpack(case, 3))
      end)
    end
  end

  -- Each case is { a function that gives the value and any options, words of the message... }.
  function file.refuses_to_save(cases)
    for fault, case in pairs(cases) do
      busted.it("refuses to save " .. fault .. ", and keeps the old file", function()
        local value, options = case[1]()
        local written = folder.write(path(name), "old")
        luassert.refuses(function()
          T.save(written, value, options)
        end, unpack(case, 2))
        luassert.equal("old", folder.read(written))
      end)
    end
  end

  return file
end
