add_library(vqmorph_prep background.cpp dead_pixels.cpp filters.cpp fisheye.cpp missing.cpp
  moments.cpp neighbours.cpp nucleus.cpp paper_stamps.cpp prepare.cpp rotate.cpp sky.cpp
  standard_stamps.cpp standardise.cpp)
target_link_libraries(vqmorph_prep PUBLIC vqmorph_base PRIVATE $<BUILD_INTERFACE:deps::boost>)
