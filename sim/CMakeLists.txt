add_library(vqmorph_sim galaxy.cpp observe.cpp render.cpp)
target_link_libraries(vqmorph_sim PUBLIC vqmorph_base)
