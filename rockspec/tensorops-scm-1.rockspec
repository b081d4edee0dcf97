-- From a checkout:  luarocks make rockspec/tensorops-scm-1.rockspec
--
-- docs/building.md lists the system packages that it needs, and the options that the environment
-- can set, such as TENSOROPS_CUDA=OFF. It builds the CUDA library if it finds the toolkit.
rockspec_format = "3.0"
package = "tensorops"
version = "scm-1"

-- `luarocks make` ignores this. To install or pack from git, put the repository's URL here.
source = { url = "git+file://." }

description = {
  summary = "Trees, sparse tensors and padded batches for LuaJIT, on the CPU and on CUDA GPUs",
}

supported_platforms = { "linux" }

-- LuaRocks counts LuaJIT as Lua 5.1.
dependencies = { "lua == 5.1" }

build = {
  type = "cmake",
  variables = {
    CMAKE_INSTALL_PREFIX = "$(PREFIX)",
    CMAKE_INSTALL_LIBDIR = "$(LIBDIR)",
    TENSOROPS_LUA_DIR = "$(LUADIR)",
    -- The defaults, so that a build keeps no choice from the one before it.
    TENSOROPS_CUDA = "ON",
    CMAKE_CUDA_ARCHITECTURES = "",
  },
  install = { bin = { "bin/tensorops" } },
  copy_directories = { "scripts" },
}
