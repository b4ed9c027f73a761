file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(vqmorph_pipeline ${sources})
target_link_libraries(vqmorph_pipeline PUBLIC vqmorph_cluster vqmorph_devices vqmorph_explore vqmorph_io
  vqmorph_measure vqmorph_report vqmorph_sim vqmorph_vq)

# The built-in recipes are compiled in as text. The first is the default.
set(recipes "")
foreach(name types contrast paper cae)
  file(READ recipes/${name}.yaml text)
  string(APPEND recipes "BuiltinRecipe{\"${name}\", R\"yaml(${text})yaml\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS recipes/${name}.yaml)
endforeach()
file(CONFIGURE OUTPUT builtin_recipes.inc CONTENT "@recipes@" @ONLY)
target_include_directories(vqmorph_pipeline PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The checksum is a definition so that a compiler cache sees when the model changes.
set(builtin ${PROJECT_SOURCE_DIR}/models/builtin.h5)
file(MD5 ${builtin} builtin_checksum)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${builtin})
set_source_files_properties(recipes/builtin.cpp PROPERTIES COMPILE_DEFINITIONS
  "VQMORPH_BUILTIN_PATH=\"${builtin}\";VQMORPH_BUILTIN_CHECKSUM=\"${builtin_checksum}\"")
