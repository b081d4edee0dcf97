-- Usage: luajit leave.lua DEVICE WAY, or the same with tensorops
-- Ends in one of the ways that a script can, with values of every type alive and work still queued.
local T = require("tensorops")

local device, way = arg[1], arg[2]

local x = T.rand({ 2 ^ 16, 4 }, { device = device })
local r = T.ragged.from_lengths(x, { 5, 0, 2 ^ 16 - 5 })
local s = x:to_csr()
local alive = {
  x:rows(1),
  r,
  s,
  T.tree.from_parents(T.arange(-1, 99, 1, { device = device })),
  T.tdm.build(x:rows(0, 8)),
  T.vocab(T.strings({ "to", "be" })),
}
package.loaded.alive = alive
for i = 1, 10 do
  alive[#alive + 1] = (x * i):exp():cumsum(0)
end

io.write("leaving")
if way == "exit" then
  os.exit(3)
elseif way == "close" then
  os.exit(4, true)
elseif way == "error" then
  error("on purpose", 0)
end
