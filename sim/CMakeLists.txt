file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(vqmorph_sim ${sources})
target_link_libraries(vqmorph_sim PUBLIC vqmorph_base)
