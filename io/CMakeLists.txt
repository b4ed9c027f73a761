add_library(vqmorph_io
  bands.cpp
  catalogue.cpp
  cells.cpp
  codes_file.cpp
  csv.cpp
  cutouts.cpp
  files.cpp
  fits_file.cpp
  fits_images.cpp
  fits_stamps.cpp
  fits_table.cpp
  frames.cpp
  hdf5_file.cpp
  hdf5_layout.cpp
  hdf5_lzf.cpp
  hdf5_stamps.cpp
  id_spool.cpp
  ids.cpp
  input_files.cpp
  jpeg.cpp
  labels.cpp
  model_file.cpp
  outputs.cpp
  png.cpp
  signals.cpp
  skipped.cpp
  sources.cpp
  stamp_reader.cpp
  stamp_shards.cpp
  stamps.cpp
  text.cpp
  text_table.cpp
  user_table.cpp
  user_table_text.cpp
  wcs.cpp)
target_link_libraries(vqmorph_io
  PUBLIC vqmorph_base nlohmann_json::nlohmann_json deps::cfitsio HDF5::HDF5 ZLIB::ZLIB
  PRIVATE deps::bz2 deps::lzf deps::turbojpeg deps::wcs PNG::PNG)
target_compile_definitions(vqmorph_io PRIVATE VQMORPH_VERSION="${PROJECT_VERSION}")

if(VQMORPH_FETCH_LIBCSV)
  include(FetchContent)
  FetchContent_Declare(libcsv GIT_REPOSITORY https://github.com/rgamble/libcsv.git
    GIT_TAG 44f79cf45e17175c2549689e2a9d2784de568456 SOURCE_SUBDIR no-cmake)
  FetchContent_MakeAvailable(libcsv)
  target_sources(vqmorph_io PRIVATE ${libcsv_SOURCE_DIR}/libcsv.c)
  target_include_directories(vqmorph_io PRIVATE ${libcsv_SOURCE_DIR})
else()
  target_link_libraries(vqmorph_io PRIVATE deps::csv)
endif()
