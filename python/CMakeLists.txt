execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(vqmorph_core NB_SUPPRESS_WARNINGS binding/calls.cpp binding/classes.cpp
  binding/codes.cpp binding/columns.cpp binding/exploring.cpp binding/images.cpp binding/model.cpp binding/module.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(vqmorph_core PRIVATE vqmorph_commands cpu_variants cuda_variants)
# Nothing of ours or of the CUDA runtime may stand in for another package's copy.
target_link_options(vqmorph_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(vqmorph_core PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/vqmorph
  # Where pip puts NVIDIA's packages of cuDNN and cuBLAS.
  INSTALL_RPATH "$ORIGIN/../nvidia/cudnn/lib;$ORIGIN/../nvidia/cublas/lib;$ORIGIN/../nvidia/cu13/lib"
  INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS vqmorph_core DESTINATION vqmorph COMPONENT python)
  # For scripts/wheel. The build's own copy of nanobind is gone by then.
  file(GLOB licences ${nanobind_DIR}/../../nanobind-*/licenses/LICENSE ${nanobind_DIR}/../ext/robin_map/LICENSE)
  execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${licences} OUTPUT_FILE ${PROJECT_BINARY_DIR}/nanobind_notices.txt)
else()
  # So that the build folder holds the whole package, for the tests.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/vqmorph)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} vqmorph/*.py*)
  foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
  endforeach()
endif()
