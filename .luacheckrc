std = "luajit"
max_line_length = 100
codes = true

files["spec"] = { std = "+busted" }
files["lua"] = { not_globals = { "pairs" } } -- see each_key.lua
