-- What specs share. Loading it also adds the assertions of spec/support/assertions.lua.
require("spec.support.assertions")

local array = require("spec.support.array")
local folder = require("spec.support.folder")
local needs = require("spec.support.needs")

return {
  each_device = needs.each_device,
  with_gpu = needs.with_gpu,
  with_data = needs.with_data,
  random = require("spec.support.random"),
  bytes = array.bytes,
  temp_folder = folder.temp,
  read_file = folder.read,
  write_file = folder.write,
  shell_quote = folder.quote,
}
