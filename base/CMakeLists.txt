add_library(vqmorph_base INTERFACE)
target_include_directories(vqmorph_base INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/vqmorph>)
target_compile_features(vqmorph_base INTERFACE cxx_std_20)
target_link_libraries(vqmorph_base INTERFACE fmt::fmt OpenMP::OpenMP_CXX)
