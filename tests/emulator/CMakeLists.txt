# The CUDA back end's own sources, compiled as C++ against an emulated device under the sanitizers.
find_package(Boost REQUIRED COMPONENTS context)

set(device_sources ${VQMORPH_CUDA_SOURCES} ${VQMORPH_LAB_CUDA_SOURCES} emulator_test.cu)
list(FILTER device_sources INCLUDE REGEX "\\.cu$")
set_source_files_properties(${device_sources} PROPERTIES LANGUAGE CXX)
# Thrust itself forms a null reference to choose its system.
set_source_files_properties(${PROJECT_SOURCE_DIR}/kernels/cuda/shuffle.cu
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=null)

# A program that links these objects takes them in place of the real back end and libraries.
add_library(emulator OBJECT
  ${VQMORPH_CUDA_SOURCES}
  ${PROJECT_SOURCE_DIR}/kernels/select.cpp
  cublas.cpp
  cudnn.cpp
  cudnn_interpreter.cpp
  runtime.cpp
  threads.cpp)
target_include_directories(emulator BEFORE PUBLIC include)
target_compile_definitions(emulator PUBLIC THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(emulator PUBLIC ${sanitize} -O1 -g1 -fno-strict-aliasing)
target_link_options(emulator PUBLIC ${sanitize})
target_link_libraries(emulator PUBLIC vqmorph_kernels deps::cuda_headers Boost::context
  ${CMAKE_DL_LIBS})

add_executable(emulated_tests ${VQMORPH_LAB_CUDA_SOURCES} device_test.cpp emulator_test.cu
  targets.cpp)
target_link_libraries(emulated_tests PRIVATE emulator conformance_suite lab)
vqmorph_add_tests(emulated_tests)

foreach(program vqtrain hcluster)
  add_executable(emulated_${program} $<TARGET_OBJECTS:${program}>)
  target_link_libraries(emulated_${program} PRIVATE emulator vqmorph_commands)
  add_dependencies(unit_tests emulated_${program})
endforeach()
