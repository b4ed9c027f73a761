# Says at once which of the system's packages are missing, since pip hides all but the last lines of
# a build. It also hides conda environments from a build on Debian's packages, whose libraries
# cannot be linked with theirs.
if(EXISTS /usr/include/wcslib/wcs.h)
  string(REPLACE ":" ";" folders "$ENV{PATH}")
  foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH prefix)
    if(EXISTS ${prefix}/conda-meta)
      list(APPEND CMAKE_IGNORE_PATH ${folder} ${prefix}/include ${prefix}/lib)
      list(APPEND CMAKE_IGNORE_PREFIX_PATH ${prefix})
    endif()
  endforeach()
endif()

set(missing "")
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/debian_packages.txt lines REGEX "^[^# ]+ +[^ ]")
foreach(line IN LISTS lines)
  string(REGEX MATCHALL "[^ ]+" names "${line}")
  list(POP_FRONT names package)
  unset(found)
  find_file(found NAMES ${names} NO_CACHE PATH_SUFFIXES hdf5/serial liblzf share/javascript/vega
    lib/node_modules/vega-cli/node_modules/vega/build)
  if(NOT found AND NOT (package MATCHES "^lib(csv|sep)-dev$" AND VQMORPH_FETCH_LIBCSV)
      AND NOT (package STREQUAL "libjs-vega" AND VEGA_SCRIPT))
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(NOT Python_Development.Module_FOUND)
  string(APPEND missing " python3-dev")
endif()
if(missing)
  message(FATAL_ERROR "vqmorph needs libraries that were not found. On Debian or Ubuntu:\n"
    "  sudo apt-get install${missing}\n"
    "docs/install.md has another way, which needs no root.")
endif()
