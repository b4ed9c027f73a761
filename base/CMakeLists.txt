add_library(vqmorph_base waiting.cpp)
target_include_directories(vqmorph_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/vqmorph>)
target_compile_features(vqmorph_base PUBLIC cxx_std_20)
target_link_libraries(vqmorph_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
