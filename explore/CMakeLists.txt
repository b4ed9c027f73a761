file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(vqmorph_explore ${sources})
target_link_libraries(vqmorph_explore PUBLIC vqmorph_cluster vqmorph_io
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
