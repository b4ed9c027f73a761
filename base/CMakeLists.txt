add_library(vqmorph_base INTERFACE)
target_include_directories(vqmorph_base INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(vqmorph_base INTERFACE fmt::fmt OpenMP::OpenMP_CXX)
