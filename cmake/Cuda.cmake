# Sets VQMORPH_HAS_CUDA, and with it deps::cuda_headers and VQMORPH_CUDA_RPATH.
set(VQMORPH_HAS_CUDA OFF)
if(NOT VQMORPH_CUDA)
  message(STATUS "vqmorph: building for the CPU only (VQMORPH_CUDA is OFF)")
  return()
endif()

set(missing "")
find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  set(missing "no CUDA Toolkit 12 or later was found")
else()
  find_path(CUBLAS_INCLUDE_DIR cublas_v2.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  include(${CMAKE_CURRENT_LIST_DIR}/Cudnn.cmake)
  vqmorph_find_cudnn("${CUDAToolkit_INCLUDE_DIRS}" "${CUDAToolkit_LIBRARY_DIR}")
  if(NOT CUBLAS_INCLUDE_DIR)
    set(missing "the CUDA Toolkit has no cuBLAS headers")
  else()
    set(missing "${cudnn_missing}")
  endif()
endif()

if(missing)
  if(NOT VQMORPH_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "vqmorph: VQMORPH_CUDA is ON but ${missing}")
  endif()
  message(STATUS "vqmorph: building for the CPU only (${missing})")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  if(NOT VQMORPH_EVERY_CARD)
    # Machine code for this machine's cards, and PTX, which the driver of any other compiles.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE present ERROR_QUIET)
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
    string(REPLACE . "" present "${present}")
    string(REGEX MATCHALL "[0-9]+" present "${present}")
    string(REGEX MATCHALL "[0-9]+" known "${known}")
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
    foreach(card IN LISTS known)
      if(card IN_LIST present AND card GREATER_EQUAL 75)
        list(APPEND CMAKE_CUDA_ARCHITECTURES ${card}-real)
      endif()
    endforeach()
  # Turing, Ampere (whose code Ada runs too), Hopper and, where nvcc knows it, Blackwell. The last
  # also gets PTX, for later cards.
  elseif(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120)
  else()
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  endif()
endif()
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
# Otherwise nvcc takes the g++ on the PATH, whose library need not be that of the other files.
if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
enable_language(CUDA)
# CMake 3.25 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
string(APPEND CMAKE_CUDA_FLAGS " --expt-relaxed-constexpr")  # For std::array in device code.
if(VQMORPH_DEVELOP)
  string(APPEND CMAKE_CUDA_FLAGS " -lineinfo")  # For compute-sanitizer's reports.
endif()

set(VQMORPH_HAS_CUDA ON)
# cuDNN comes first, since the toolkit may hold another.
set(VQMORPH_CUDA_INCLUDES ${cudnn_include_dir} ${CUDAToolkit_INCLUDE_DIRS} ${CUBLAS_INCLUDE_DIR})
if(EXISTS ${CUBLAS_INCLUDE_DIR}/cccl)
  list(APPEND VQMORPH_CUDA_INCLUDES ${CUBLAS_INCLUDE_DIR}/cccl)
endif()
add_library(deps::cuda_headers INTERFACE IMPORTED)
target_include_directories(deps::cuda_headers INTERFACE ${VQMORPH_CUDA_INCLUDES})

# Where dlopen looks for cuDNN and cuBLAS after LD_LIBRARY_PATH.
set(VQMORPH_CUDA_RPATH "${cudnn_library_dir}:${CUDAToolkit_LIBRARY_DIR}")
message(STATUS "vqmorph: building for the CPU and CUDA ${CUDAToolkit_VERSION}, with cuDNN "
  "${cudnn_version} from ${cudnn_library_dir}")
