# Debian has Vega as separate modules, and conda-forge and npm as one bundle.
find_file(VEGA_SCRIPT NAMES vega.min.js vega-view.min.js REQUIRED
  DOC "Vega's bundle, or its view module with the others beside it"
  PATH_SUFFIXES share/javascript/vega lib/node_modules/vega-cli/node_modules/vega/build)
set(vega ${VEGA_SCRIPT})
if(VEGA_SCRIPT MATCHES "^(.*)/vega-view.min.js$")
  set(vega canvas dataflow encode event-selector expression format functions hierarchy label loader
    parser runtime scale scenegraph selection statistics time transforms util view view-transforms)
  list(TRANSFORM vega PREPEND ${CMAKE_MATCH_1}/vega-)
  list(TRANSFORM vega APPEND .min.js)
endif()

# In the order in which they run.
set(scripts elements.js scales.js charts.js picture_charts.js opening_sections.js class_sections.js
  property_sections.js check_sections.js main.js)
set(page notices.txt page.html style.css vega_modules.js ${scripts})
list(TRANSFORM page PREPEND page/)
add_custom_command(OUTPUT page.cpp
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page "-DVEGA=${vega}"
    "-DSCRIPTS=${scripts}" -DNAME=report_page -DOUTPUT=page.cpp
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake
  DEPENDS embed_page.cmake ${page} ${vega}
  VERBATIM)
set(scripts server.js map.js columns.js close_up.js gallery.js labels.js lesson.js notices.js
  main.js)
set(page page.html style.css ${scripts})
list(TRANSFORM page PREPEND explorer/)
add_custom_command(OUTPUT explorer.cpp
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/explorer "-DSCRIPTS=${scripts}"
    -DNAME=explorer_page -DOUTPUT=explorer.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake
  DEPENDS embed_page.cmake ${page}
  VERBATIM)
set_source_files_properties(explorer.cpp page.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

add_library(vqmorph_report categories.cpp checks.cpp class_table.cpp explorer.cpp fraction_plot.cpp
  gallery_page.cpp map.cpp members.cpp montage.cpp page.cpp report.cpp sections.cpp statistics.cpp
  thumbnail.cpp types.cpp)
target_link_libraries(vqmorph_report PUBLIC vqmorph_cluster vqmorph_explore vqmorph_io vqmorph_prep
  PRIVATE $<BUILD_INTERFACE:deps::boost>)
