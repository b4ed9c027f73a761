add_library(vqmorph_explore atlas.cpp best_rows.cpp descriptors.cpp discriminant.cpp
  nearest_neighbours.cpp principal_axes.cpp suggestions.cpp)
target_link_libraries(vqmorph_explore PUBLIC vqmorph_cluster vqmorph_io
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
