add_library(vqmorph_tools
  class_report.cpp
  cluster_command.cpp
  console.cpp
  encode_command.cpp
  galaxies.cpp
  montages.cpp
  run_report.cpp
  saved_model.cpp
  device.cpp
  stamp_commands.cpp
  train_command.cpp)
target_link_libraries(vqmorph_tools PUBLIC vqmorph_cluster vqmorph_devices vqmorph_io vqmorph_prep
  vqmorph_report vqmorph_sim vqmorph_vq)

foreach(program vqtrain hcluster)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE vqmorph_tools CLI11::CLI11)
endforeach()
