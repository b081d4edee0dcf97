-- The version of the Lua modules, which the native library must share.
return "0.1.0"
