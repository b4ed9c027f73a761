add_library(vqmorph_io
  files.cpp
  stamp_reader.cpp
  text.cpp
  unicode.cpp
  formats/csv.cpp
  formats/ecsv.cpp
  formats/exif.cpp
  formats/fits_file.cpp
  formats/fits_header.cpp
  formats/fits_table.cpp
  formats/hdf5_file.cpp
  formats/hdf5_lzf.cpp
  formats/jpeg.cpp
  formats/png.cpp
  formats/text_table.cpp
  formats/yaml.cpp
  images/bad_pixels.cpp
  images/bands.cpp
  images/band_stack.cpp
  images/calibration.cpp
  images/cutouts.cpp
  images/detection.cpp
  images/extraction.cpp
  images/field_stars.cpp
  images/file_groups.cpp
  images/file_names.cpp
  images/fits_images.cpp
  images/fits_planes.cpp
  images/fits_stamps.cpp
  images/frames.cpp
  images/group_stamps.cpp
  images/hdf5_layout.cpp
  images/hdf5_stamps.cpp
  images/image_array.cpp
  images/input_files.cpp
  images/large_galaxy.cpp
  images/pictures.cpp
  images/psf_file.cpp
  images/psf_image.cpp
  images/sky_system.cpp
  images/sources.cpp
  images/stamp_shards.cpp
  images/stamps.cpp
  images/surveys.cpp
  images/parallel_reading.cpp
  images/tile_cache.cpp
  images/unpacked_frames.cpp
  images/wcs.cpp
  images/wcs_cards.cpp
  results/codes_file.cpp
  results/columns.cpp
  results/folder_lock.cpp
  results/followed_file.cpp
  results/json.cpp
  results/label_file.cpp
  results/label_journal.cpp
  results/model_file.cpp
  results/outputs.cpp
  results/skipped.cpp
  results/table_file.cpp
  tables/catalogue.cpp
  tables/categories.cpp
  tables/cells.cpp
  tables/foreign_formats.cpp
  tables/id_matcher.cpp
  tables/id_spool.cpp
  tables/ids.cpp
  tables/kept_columns.cpp
  tables/labels.cpp
  tables/table_edit.cpp
  tables/thousands.cpp
  tables/user_table.cpp
  tables/user_table_text.cpp)
target_link_libraries(vqmorph_io
  PUBLIC vqmorph_base nlohmann_json::nlohmann_json deps::cfitsio HDF5::HDF5 ZLIB::ZLIB
  PRIVATE deps::archive deps::exif deps::lzf deps::turbojpeg deps::utf8proc deps::wcs deps::yaml-cpp
  PNG::PNG $<BUILD_INTERFACE:Eigen3::Eigen>)
target_compile_definitions(vqmorph_io PRIVATE VQMORPH_VERSION="${PROJECT_VERSION}")

if(VQMORPH_FETCH_LIBCSV)
  include(FetchContent)
  FetchContent_Declare(libcsv GIT_REPOSITORY https://github.com/rgamble/libcsv.git
    GIT_TAG 44f79cf45e17175c2549689e2a9d2784de568456 SOURCE_SUBDIR no-cmake)
  FetchContent_Declare(sep GIT_REPOSITORY https://github.com/kbarbary/sep.git
    GIT_TAG v1.2.1 SOURCE_SUBDIR no-cmake)
  FetchContent_MakeAvailable(libcsv sep)
  file(GLOB sep_sources ${sep_SOURCE_DIR}/src/*.c)
  set_source_files_properties(${sep_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(vqmorph_io PRIVATE ${libcsv_SOURCE_DIR}/libcsv.c ${sep_sources})
  target_include_directories(vqmorph_io PRIVATE ${libcsv_SOURCE_DIR} ${sep_SOURCE_DIR}/src)
else()
  target_link_libraries(vqmorph_io PRIVATE deps::csv deps::sep)
endif()
