add_library(vqmorph_tools
  assign_command.cpp
  checkpoint.cpp
  class_report.cpp
  cluster_command.cpp
  codes_builder.cpp
  console.cpp
  device.cpp
  encode_command.cpp
  galaxies.cpp
  gallery.cpp
  illustrations.cpp
  json.cpp
  model_section.cpp
  ranks.cpp
  run_report.cpp
  saved_model.cpp
  sharded_job.cpp
  similar_command.cpp
  skipping.cpp
  stamp_commands.cpp
  train_command.cpp
  train_progress.cpp
  tree_file.cpp)
target_link_libraries(vqmorph_tools PUBLIC vqmorph_cluster vqmorph_devices vqmorph_io
  vqmorph_measure vqmorph_report vqmorph_sim vqmorph_vq)

if(MPI_C_FOUND)
  target_sources(vqmorph_tools PRIVATE ranks_mpi.cpp)
  target_link_libraries(vqmorph_tools PRIVATE MPI::MPI_C)
  target_compile_definitions(vqmorph_tools PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
else()
  target_sources(vqmorph_tools PRIVATE ranks_absent.cpp)
endif()

foreach(program vqtrain hcluster)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE vqmorph_tools CLI11::CLI11)
endforeach()
