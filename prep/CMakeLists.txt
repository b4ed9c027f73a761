add_library(vqmorph_prep dead_pixels.cpp filters.cpp framing.cpp galaxy_batch.cpp missing.cpp
  numbers.cpp paper_stamps.cpp prepare.cpp rotate.cpp)
target_link_libraries(vqmorph_prep PUBLIC vqmorph_kernels)
