find_package(benchmark REQUIRED)

foreach(program encode_race encode_share peer_driver)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE vqmorph_pipeline)
endforeach()

# The kernel lab. The tests use its checks too.
add_library(lab OBJECT lab/results.cpp lab/workloads.cpp)
target_link_libraries(lab PUBLIC vqmorph_pipeline)
add_executable(kernel_lab lab/main.cpp lab/timing.cpp)
target_link_libraries(kernel_lab PRIVATE lab cpu_variants cuda_variants benchmark::benchmark
  CLI11::CLI11)
