add_library(vqmorph_prep prepare.cpp rotate.cpp sky.cpp)
target_link_libraries(vqmorph_prep PUBLIC vqmorph_base)
