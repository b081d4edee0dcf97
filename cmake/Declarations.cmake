# The library carries its own header, preprocessed for ffi.cdef, so that a binding's declarations
# cannot differ from the library that it has loaded. This file is both the module and the script
# that it runs at build time.

function(tensorops_embed_declarations target header)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/declarations.c)
  set(template ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/declarations.c.in)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_C_COMPILER} -DHEADER=${header}
            -DTEMPLATE=${template} -DSOURCE=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${header} ${ARGN} ${template} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Generating the FFI declarations"
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  execute_process(
    COMMAND ${COMPILER} -E -P -DTOPS_DECLARATIONS_ONLY ${HEADER}
    OUTPUT_VARIABLE declarations
    OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "([\\\\\"])" "\\\\\\1" declarations "${declarations}")
  string(REGEX REPLACE "\n+" "\\\\n\"\n           \"" declarations "${declarations}")
  configure_file(${TEMPLATE} ${SOURCE} @ONLY)
  file(TOUCH ${SOURCE})
endif()
