# The CUDA back end's own sources, compiled as C++ against an emulated device under the sanitizers.
find_package(Boost REQUIRED COMPONENTS context)

set(device_sources ${VQMORPH_CUDA_SOURCES} ${VQMORPH_LAB_CUDA_SOURCES} emulator_test.cu)
list(FILTER device_sources INCLUDE REGEX "\\.cu$")
set_source_files_properties(${device_sources} PROPERTIES LANGUAGE CXX)
# Thrust itself forms a null reference to choose its system.
set_source_files_properties(${PROJECT_SOURCE_DIR}/kernels/cuda/shuffle.cu
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=null)

add_executable(emulated_tests
  ${VQMORPH_CUDA_SOURCES}
  ${VQMORPH_LAB_CUDA_SOURCES}
  ${PROJECT_SOURCE_DIR}/kernels/select.cpp
  cublas.cpp
  cudnn.cpp
  cudnn_interpreter.cpp
  emulator_test.cu
  runtime.cpp
  targets.cpp
  threads.cpp)
target_include_directories(emulated_tests BEFORE PRIVATE include)
target_compile_definitions(emulated_tests PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(emulated_tests PRIVATE ${sanitize} -O1 -g1 -fno-strict-aliasing)
target_link_options(emulated_tests PRIVATE ${sanitize})
target_link_libraries(emulated_tests PRIVATE conformance_suite lab deps::cuda_headers Boost::context
  ${CMAKE_DL_LIBS})
vqmorph_add_tests(emulated_tests)
