add_library(vqmorph_prep nucleus.cpp filters.cpp missing.cpp neighbours.cpp moments.cpp prepare.cpp
  rotate.cpp background.cpp sky.cpp standardise.cpp)
target_link_libraries(vqmorph_prep PUBLIC vqmorph_base)
