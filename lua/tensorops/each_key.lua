-- `pairs`, under another name. LuaJIT gives a loop over that name bytecode of its own, which the
-- compiler of 2.1.0-beta3 can end early, so that keys are passed over without a word.
return pairs -- luacheck: read globals pairs
