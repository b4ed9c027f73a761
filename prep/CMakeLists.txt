add_library(vqmorph_prep core.cpp filters.cpp missing.cpp neighbours.cpp outline.cpp prepare.cpp
  rotate.cpp scene.cpp sky.cpp standardise.cpp)
target_link_libraries(vqmorph_prep PUBLIC vqmorph_base)
