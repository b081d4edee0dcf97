# libtensorops_cuda.so, which the core loads from its own folder on first use.

find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No CUDA toolkit (nvcc) was found: building for the CPU alone")
  return()
endif()

# Gives this machine's GPUs if nvcc knows them all. Otherwise it gives the common ones that nvcc
# knows, and PTX for the newest, from which a driver compiles for later cards.
function(tensorops_default_architectures out)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE listing)
  string(REGEX MATCHALL "[0-9]+" supported "${listing}")

  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
  string(REPLACE "." "" listing "${listing}")
  string(REGEX MATCHALL "[0-9]+" present "${listing}")
  list(REMOVE_DUPLICATES present)
  set(unsupported ${present})
  list(REMOVE_ITEM unsupported ${supported})
  if(present AND NOT failed AND NOT unsupported)
    list(TRANSFORM present APPEND -real)
    set(${out} ${present} PARENT_SCOPE)
    return()
  endif()

  # Code for x.0 runs on every x.y.
  foreach(architecture 75 80 90 100 120)
    if(architecture IN_LIST supported)
      list(APPEND common ${architecture}-real)
      set(newest ${architecture})
    endif()
  endforeach()
  set(${out} ${common} ${newest}-virtual PARENT_SCOPE)
endfunction()

if("${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
  tensorops_default_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()
message(STATUS "Building the CUDA library for ${CMAKE_CUDA_ARCHITECTURES}")
enable_language(CUDA)

add_library(tensorops_cuda MODULE ${cuda_sources})
set_target_properties(tensorops_cuda PROPERTIES
  CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON CUDA_RUNTIME_LIBRARY Static
  CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(tensorops_cuda PRIVATE core)
target_compile_definitions(tensorops_cuda PRIVATE TOPS_VERSION="${PROJECT_VERSION}")
target_compile_options(tensorops_cuda PRIVATE
  --extended-lambda --expt-relaxed-constexpr --threads=0
  -Xcompiler=-Wall,-Wextra,-ffp-contract=off
  $<$<BOOL:${TENSOROPS_CUDA_LINEINFO}>:-lineinfo>
  $<$<BOOL:${TENSOROPS_WERROR}>:-Werror=all-warnings>)
# It takes nothing from the core, and its CUDA runtime stays apart from any other in the process.
target_link_options(tensorops_cuda PRIVATE
  LINKER:-z,nodelete LINKER:--no-undefined LINKER:--exclude-libs,ALL)
# cuBLAS is loaded on first use, from the toolkit's folder if the loader knows no other.
find_package(CUDAToolkit REQUIRED)
set_target_properties(tensorops_cuda PROPERTIES
  BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR} INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
target_link_libraries(tensorops_cuda PRIVATE ${CMAKE_DL_LIBS})

install(TARGETS tensorops_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
