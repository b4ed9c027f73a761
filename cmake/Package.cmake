# The targets vqmorph::NAME, what `cmake --install` installs, and the .deb.
include(CMakePackageConfigHelpers)

foreach(name IN LISTS VQMORPH_FOLDERS ITEMS devices)
  add_library(vqmorph::${name} ALIAS vqmorph_${name})
  set_target_properties(vqmorph_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS vqmorph_${name} EXPORT vqmorph)
endforeach()
install(TARGETS vqtrain hcluster)
# The CUDA back end is reached through kernels/select.hpp, which has no vendor's header in it.
install(DIRECTORY ${VQMORPH_FOLDERS} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/vqmorph
  FILES_MATCHING PATTERN *.hpp PATTERN cuda EXCLUDE PATTERN page EXCLUDE PATTERN explorer EXCLUDE)
install(FILES README.md CHANGELOG.md CITATION.cff TYPE DOC)
set(VQMORPH_NOTICES "" CACHE FILEPATH "The notices of third-party parts, to install with the manual")
if(VQMORPH_NOTICES)
  install(FILES ${VQMORPH_NOTICES} TYPE DOC)
endif()
install(DIRECTORY docs examples TYPE DOC)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/vqmorph)
install(EXPORT vqmorph NAMESPACE vqmorph:: FILE Targets.cmake DESTINATION ${package})
configure_file(cmake/vqmorphConfig.cmake.in package/vqmorphConfig.cmake @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/vqmorphConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/package/vqmorphConfig.cmake
  ${PROJECT_BINARY_DIR}/package/vqmorphConfigVersion.cmake DESTINATION ${package})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The vqmorph project")
  set(CPACK_PACKAGE_DESCRIPTION
    "Sorts galaxies by shape with no labels. Has vqtrain, hcluster, and their C++ libraries.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Only a program that links the libraries needs these.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS libarchive-dev libcfitsio-dev libcsv-dev
    libdnnl-dev libexif-dev libfmt-dev libhdf5-dev liblzf-dev libpng-dev libturbojpeg0-dev
    libsep-dev libutf8proc-dev libyaml-cpp-dev nlohmann-json3-dev wcslib-dev zlib1g-dev)
  include(CPack)
endif()
