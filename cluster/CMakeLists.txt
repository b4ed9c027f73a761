add_library(vqmorph_cluster
  classify.cpp
  distance_matrix.cpp
  dominance.cpp
  accuracy.cpp
  linkage.cpp
  mean_distance.cpp
  tree.cpp
  uneven.cpp)
target_link_libraries(vqmorph_cluster PUBLIC vqmorph_kernels PRIVATE ZLIB::ZLIB)
