# What the libraries need. The installed CMake package reads this file too.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

# Makes deps::NAME from a header and a library. oneDNN is found this way too, because Debian's
# package file for it asks for OpenCL, which we do not use.
function(vqmorph_find name header)
  if(TARGET deps::${name})
    return()
  endif()
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES lib${name} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(deps::${name} UNKNOWN IMPORTED)
  set_target_properties(deps::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

vqmorph_find(dnnl oneapi/dnnl/dnnl.hpp)
vqmorph_find(cfitsio fitsio.h)
vqmorph_find(lzf lzf.h)
vqmorph_find(archive archive.h)
vqmorph_find(yaml-cpp yaml-cpp/yaml.h)
vqmorph_find(turbojpeg turbojpeg.h)
vqmorph_find(exif libexif/exif-data.h)
vqmorph_find(utf8proc utf8proc.h)
vqmorph_find(wcs wcslib/wcs.h)
if(NOT VQMORPH_FETCH_LIBCSV)
  vqmorph_find(csv csv.h)
  vqmorph_find(sep sep.h)
endif()
