file(GLOB recipes CONFIGURE_DEPENDS recipes/*.cpp)
add_library(vqmorph_pipeline
  ${recipes}
  checkpoint.cpp
  class_folder.cpp
  classes.cpp
  classifier.cpp
  codes_builder.cpp
  compute.cpp
  galaxies.cpp
  model.cpp
  model_settings.cpp
  recipe.cpp
  run_folder.cpp
  run_report.cpp
  sample.cpp
  similar.cpp
  simulate.cpp
  skipping.cpp
  stamp_files.cpp
  training.cpp
  tree_file.cpp
  distributed/assign_job.cpp
  distributed/encode_job.cpp
  distributed/ranks.cpp
  distributed/sharded_job.cpp
  report/gallery.cpp
  report/illustrations.cpp
  report/model_section.cpp)
target_link_libraries(vqmorph_pipeline PUBLIC vqmorph_cluster vqmorph_devices vqmorph_io
  vqmorph_measure vqmorph_report vqmorph_sim vqmorph_vq)
