# The native parts of the tensorops command, which are Lua modules. They are apart from the core so
# that it needs no Lua, and from each other so that only the prompt loads libedit.

find_package(Threads REQUIRED)
find_path(LUAJIT_INCLUDE_DIR luajit-2.1/luajit.h REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)

function(tensorops_command_module name)
  set(target tensorops_${name})
  add_library(${target} MODULE command/${name}.c)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON)
  target_include_directories(${target} SYSTEM PRIVATE ${LUAJIT_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE ${c_warnings})
  target_link_libraries(${target} PRIVATE ${ARGN})
  # A thread and signal handlers outlive the Lua state.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

tensorops_command_module(process Threads::Threads)
tensorops_command_module(editor ${EDIT_LIBRARY})
