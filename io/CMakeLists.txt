add_library(vqmorph_io
  codes_file.cpp
  csv.cpp
  files.cpp
  fits_file.cpp
  fits_stamps.cpp
  fits_table.cpp
  hdf5_file.cpp
  hdf5_lzf.cpp
  hdf5_stamps.cpp
  id_spool.cpp
  ids.cpp
  labels.cpp
  model_file.cpp
  outputs.cpp
  png.cpp
  stamp_shards.cpp
  stamps.cpp
  text.cpp
  text_table.cpp)
target_link_libraries(vqmorph_io
  PUBLIC vqmorph_base nlohmann_json::nlohmann_json deps::cfitsio HDF5::HDF5
  PRIVATE deps::csv deps::lzf PNG::PNG ZLIB::ZLIB)
target_compile_definitions(vqmorph_io PRIVATE VQMORPH_VERSION="${PROJECT_VERSION}")
