cmake_minimum_required(VERSION 3.22)
project(tensorops VERSION 0.1.0 LANGUAGES C)

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Declarations.cmake)

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
# OpenBLAS is loaded on first use, so the build needs only its header.
find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)

file(GLOB public_headers CONFIGURE_DEPENDS core/tensorops/*.h)
file(GLOB core_sources CONFIGURE_DEPENDS core/*.c core/*/*.c)
file(GLOB cuda_sources CONFIGURE_DEPENDS core/cuda/*.cu)

set(c_warnings -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wvla
  $<$<BOOL:${TENSOROPS_WERROR}>:-Werror>)

add_library(tensorops SHARED ${core_sources})
tensorops_embed_declarations(tensorops ${PROJECT_SOURCE_DIR}/core/tensorops.h ${public_headers})
set_target_properties(tensorops PROPERTIES
  C_STANDARD 11 C_STANDARD_REQUIRED ON C_VISIBILITY_PRESET hidden)
target_include_directories(tensorops PUBLIC core PRIVATE ${CBLAS_INCLUDE_DIR})
target_compile_definitions(tensorops PRIVATE _GNU_SOURCE TOPS_VERSION="${PROJECT_VERSION}")
# Without contraction, a result does not depend on which vector instructions computed it.
# Nothing reads errno or a trap after arithmetic, and keeping them would stop loops vectorising.
# Functions that take vectors are always inlined, so their calling convention is no concern.
target_compile_options(tensorops PRIVATE
  -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-semantic-interposition
  ${c_warnings} -Wno-psabi)
# A watcher of progress may throw, and what is OWNED must then be released too.
target_compile_options(tensorops PRIVATE -fexceptions)
target_link_libraries(tensorops PRIVATE OpenMP::OpenMP_C LibArchive::LibArchive m ${CMAKE_DL_LIBS})
target_link_libraries(tensorops PRIVATE ZLIB::ZLIB ${ZSTD_LIBRARY} ${JANSSON_LIBRARY})
# OpenMP's threads outlive dlclose, so the code that they run must stay mapped.
target_link_options(tensorops PRIVATE LINKER:-z,nodelete)
# Hidden visibility would still export what the compiler adds, such as OpenMP's locks.
target_link_options(tensorops PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

if(TENSOROPS_SANITIZE)
  target_compile_options(tensorops PRIVATE
    -fsanitize=${TENSOROPS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  target_link_options(tensorops PRIVATE -fsanitize=${TENSOROPS_SANITIZE})
endif()

if(TENSOROPS_CUDA AND cuda_sources)
  include(cmake/Cuda.cmake)
endif()

# The Python package has no command, and so needs neither libedit nor LuaJIT's headers.
if(NOT SKBUILD)
  include(cmake/Command.cmake)
endif()

install(TARGETS tensorops)
install(FILES core/tensorops.h TYPE INCLUDE)
install(FILES ${public_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tensorops)
if(TENSOROPS_LUA_DIR)
  install(DIRECTORY lua/ DESTINATION ${TENSOROPS_LUA_DIR} FILES_MATCHING PATTERN *.lua)
endif()
