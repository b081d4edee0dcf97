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

-- The build type "cmake" would compile one file at a time. The two CUDA options are the defaults,
-- given so that a build keeps no choice from the one before it.
build = {
  type = "command",
  build_command = [[
    cmake -S . -B build.luarocks -DTENSOROPS_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES= \
      -DCMAKE_INSTALL_PREFIX="$(PREFIX)" -DCMAKE_INSTALL_LIBDIR="$(LIBDIR)" \
      -DTENSOROPS_LUA_DIR="$(LUADIR)" &&
    cmake --build build.luarocks --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-`nproc`}"]],
  install_command = "cmake --install build.luarocks",
  install = { bin = { "bin/tensorops" } },
  copy_directories = { "scripts" },
}
