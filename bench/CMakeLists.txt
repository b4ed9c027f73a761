find_package(benchmark REQUIRED)

add_executable(benchmarks suites/ceiling.cpp suites/clustering.cpp suites/main.cpp
  suites/network.cpp)
target_link_libraries(benchmarks PRIVATE vqmorph_cluster vqmorph_devices vqmorph_vq
  benchmark::benchmark)

foreach(program encode_race encode_share peer_driver)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE vqmorph_pipeline)
endforeach()

# The kernel lab. Each file in lab/variants registers itself, so a new one needs no line here.
file(GLOB cpu_variants CONFIGURE_DEPENDS lab/variants/*.cpp)
file(GLOB cuda_variants CONFIGURE_DEPENDS lab/variants/*.cu)
add_library(lab OBJECT lab/problems.cpp ${cpu_variants})
target_link_libraries(lab PUBLIC vqmorph_kernels)
add_executable(kernel_lab lab/main.cpp)
target_link_libraries(kernel_lab PRIVATE lab vqmorph_devices)
if(VQMORPH_HAS_CUDA)
  target_sources(kernel_lab PRIVATE ${cuda_variants})
  target_link_libraries(kernel_lab PRIVATE deps::cuda_headers)
  set(VQMORPH_LAB_CUDA_SOURCES ${cuda_variants} PARENT_SCOPE)
endif()
