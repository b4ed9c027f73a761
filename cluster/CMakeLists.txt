file(GLOB methods CONFIGURE_DEPENDS methods/*.cpp)
set_source_files_properties(${methods} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # They share names.
add_library(vqmorph_cluster
  ${methods}
  accuracy.cpp
  anchor.cpp
  bisect.cpp
  centres.cpp
  class_tree.cpp
  distance_matrix.cpp
  divisive.cpp
  dominance.cpp
  hamming_index.cpp
  linkage.cpp
  matrix_link.cpp
  mean_distance.cpp
  method.cpp
  names.cpp
  one_hot.cpp
  partition.cpp
  sparse/finish.cpp
  sparse/forest.cpp
  sparse/link.cpp
  sparse/neighbours.cpp
  sparse/pair_finder.cpp
  sparse/scan.cpp
  sparse/sweep.cpp
  stability.cpp
  tree.cpp
  uneven.cpp)
target_link_libraries(vqmorph_cluster PUBLIC vqmorph_kernels
  PRIVATE ZLIB::ZLIB $<BUILD_INTERFACE:Eigen3::Eigen>)
