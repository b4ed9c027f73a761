# Each file enters itself when a program starts, so a new one needs no line here.
file(GLOB cpu_sources CONFIGURE_DEPENDS *.cpp)
add_library(cpu_variants OBJECT ${cpu_sources})
target_link_libraries(cpu_variants PUBLIC vqmorph_kernels)

if(VQMORPH_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
  add_library(cuda_variants OBJECT ${cuda_sources})
  target_link_libraries(cuda_variants PUBLIC vqmorph_devices PRIVATE deps::cuda_headers)
  set(VQMORPH_LAB_CUDA_SOURCES ${cuda_sources} PARENT_SCOPE)
else()
  add_library(cuda_variants INTERFACE)
endif()
