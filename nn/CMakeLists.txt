add_library(vqmorph_nn architecture.cpp network.cpp parameters.cpp program.cpp weights.cpp)
target_link_libraries(vqmorph_nn PUBLIC vqmorph_kernels)
