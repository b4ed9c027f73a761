file(GLOB layers CONFIGURE_DEPENDS layers/*.cpp)
add_library(vqmorph_nn ${layers} network.cpp options.cpp parameters.cpp program.cpp tape.cpp)
target_link_libraries(vqmorph_nn PUBLIC vqmorph_kernels)
