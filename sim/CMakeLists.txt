add_library(vqmorph_sim artefacts.cpp disc.cpp galaxy.cpp lesson.cpp mock.cpp observe.cpp render.cpp
  scene.cpp tides.cpp)
target_link_libraries(vqmorph_sim PUBLIC vqmorph_base)
