add_library(vqmorph_measure psf.cpp structure.cpp units.cpp)
target_link_libraries(vqmorph_measure PUBLIC vqmorph_prep)
