# Joins a page's parts, and Vega if it has charts, into a C++ function NAME that gives the page.
# Usage: cmake -DPAGE=DIR [-DVEGA=FILE;...] -DSCRIPTS=FILE;... -DNAME=NAME -DOUTPUT=FILE -P embed_page.cmake
if(VEGA)
  file(READ ${PAGE}/vega_modules.js scripts)
  file(READ ${PAGE}/notices.txt notices)
endif()
foreach(path IN LISTS VEGA)
  get_filename_component(name ${path} NAME_WE)
  string(REGEX REPLACE "^vega-selection$" "vega-selections" name ${name})  # As the others call it.
  file(READ ${path} text)
  string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" text "${text}")
  string(APPEND scripts "provide('${name}', function(exports, module, require) {\n${text}\n});\n")
endforeach()
foreach(name IN LISTS SCRIPTS)
  file(READ ${PAGE}/${name} text)
  string(APPEND scripts "${text}")
endforeach()
if(scripts MATCHES "</script|<!--")
  message(FATAL_ERROR "A script holds markup that would end its element")
endif()

file(READ ${PAGE}/style.css style)
file(READ ${PAGE}/page.html page)
string(REPLACE "%NOTICES%" "${notices}" page "${page}")
string(REPLACE "%STYLE%" "${style}" page "${page}")
string(REPLACE "%SCRIPTS%" "${scripts}" page "${page}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace vqmorph {
std::string_view ${NAME}() { return R\"vqmorph(${page})vqmorph\"; }
}
")
