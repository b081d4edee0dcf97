# The build's options. An environment variable of the same name overrides each, which is how it is
# set through a tool that runs CMake itself:  TENSOROPS_CUDA=OFF luarocks make

function(tensorops_option name type default help)
  if(NOT "$ENV{${name}}" STREQUAL "")
    set(${name} "$ENV{${name}}" CACHE ${type} "${help}" FORCE)
  elseif("${${name}}" STREQUAL "")
    set(${name} "${default}" CACHE ${type} "${help}" FORCE)
  endif()
endfunction()

tensorops_option(CMAKE_BUILD_TYPE STRING Release "Release, RelWithDebInfo or Debug")
tensorops_option(TENSOROPS_CUDA BOOL ON "Build the CUDA library if the toolkit is found")
tensorops_option(CMAKE_CUDA_ARCHITECTURES STRING "$ENV{CUDAARCHS}"
  "The GPUs to build for, such as 80;90. By default this machine's, or else the common ones")
tensorops_option(TENSOROPS_CUDA_LINEINFO BOOL OFF "Keep the kernels' line numbers, for profilers")
tensorops_option(TENSOROPS_WERROR BOOL OFF "Treat compiler warnings as errors")
tensorops_option(TENSOROPS_SANITIZE STRING "" "Sanitizers for the C code, such as address,undefined")
tensorops_option(TENSOROPS_LUA_DIR PATH "" "Where to install the Lua modules, if anywhere")
