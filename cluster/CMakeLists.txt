add_library(vqmorph_cluster
  centres.cpp
  classify.cpp
  distance_matrix.cpp
  dominance.cpp
  accuracy.cpp
  linkage.cpp
  matrix_link.cpp
  mean_distance.cpp
  sparse/finish.cpp
  sparse/forest.cpp
  sparse/link.cpp
  sparse/neighbours.cpp
  sparse/pair_finder.cpp
  sparse/scan.cpp
  tree.cpp
  uneven.cpp)
target_link_libraries(vqmorph_cluster PUBLIC vqmorph_kernels PRIVATE ZLIB::ZLIB)
