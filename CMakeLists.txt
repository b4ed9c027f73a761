cmake_minimum_required(VERSION 3.22)
project(vqmorph VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Unsupervised galaxy morphology with a VQ-VAE and Hamming clustering")

set(VQMORPH_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
option(VQMORPH_MPI "Use MPI if it is installed" ON)
option(VQMORPH_DEVELOP "Build the tests and the benchmarks" OFF)
option(VQMORPH_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wpedantic>")
if(VQMORPH_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)

foreach(folder base kernels nn vq cluster io prep sim report tools)
  add_subdirectory(${folder})
endforeach()
if(VQMORPH_DEVELOP)
  add_subdirectory(bench)
  enable_testing()
  add_subdirectory(tests)
endif()
