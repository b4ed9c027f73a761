find_package(GTest REQUIRED)
include(GoogleTest)

function(vqmorph_add_tests target)
  target_link_libraries(${target} PRIVATE GTest::gtest_main)
  # Tests run side by side, and most never call adapt_waiting, so their idle threads would spin.
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    PROPERTIES ENVIRONMENT GOMP_SPINCOUNT=2000 TIMEOUT 600)
endfunction()

add_compile_definitions(VQMORPH_SOURCE="${PROJECT_SOURCE_DIR}")

# One suite for every back end. The program that links it says which those are.
add_library(conformance_suite OBJECT
  conformance/batches_test.cpp
  conformance/close_pairs_test.cpp
  conformance/convolution_test.cpp
  conformance/elementwise_test.cpp
  conformance/embedding_test.cpp
  conformance/fixture.cpp
  conformance/galaxies_test.cpp
  conformance/hamming_test.cpp
  conformance/lab_test.cpp
  conformance/layers_test.cpp
  conformance/model_test.cpp
  conformance/quantiser_test.cpp
  conformance/reference.cpp
  conformance/reference_model.cpp
  conformance/silhouette_test.cpp
  conformance/update_test.cpp
  conformance/views_test.cpp)
target_link_libraries(conformance_suite PUBLIC vqmorph_pipeline GTest::gtest)
# Tests compile in half the time at -O1. Only the reference does enough arithmetic to need more.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O1>)
target_compile_options(conformance_suite PRIVATE -O1)
set_source_files_properties(conformance/reference.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_executable(conformance_tests conformance/real_targets.cpp conformance/winograd_test.cpp)
target_link_libraries(conformance_tests PRIVATE conformance_suite lab cpu_variants cuda_variants)
vqmorph_add_tests(conformance_tests)
# The code that older processors run, whichever this one is. With neither, bf16 is rounded by us.
foreach(isa AVX2 SSE41)
  add_test(NAME Conformance.HeldTo${isa} COMMAND conformance_tests
    --gtest_filter=*/cpu_bf16-*PassesMatch*:*TheStartUp*:*Standardise*:*Measure*)
  set_tests_properties(Conformance.HeldTo${isa} PROPERTIES
    ENVIRONMENT "GOMP_SPINCOUNT=2000;ONEDNN_MAX_CPU_ISA=${isa}")
endforeach()

add_executable(unit_tests
  cli/assign_test.cpp
  cli/exploring_test.cpp
  cli/hcluster_test.cpp
  cli/inputs_test.cpp
  cli/recipe_test.cpp
  cli/research_test.cpp
  cli/resume_test.cpp
  cli/survey_test.cpp
  cli/vqtrain_test.cpp
  fuzz/parsers.cpp
  fuzz/parsers_test.cpp
  pipeline/classes_test.cpp
  pipeline/downloads_test.cpp
  pipeline/engine_test.cpp
  pipeline/model_test.cpp
  pipeline/recipe_file_test.cpp
  pipeline/recipe_test.cpp
  pipeline/released_test.cpp
  pipeline/types_test.cpp
  unit/anchor_test.cpp
  unit/bad_pixels_test.cpp
  unit/bands_test.cpp
  unit/centres_test.cpp
  unit/class_tree_test.cpp
  unit/cutouts_test.cpp
  unit/divisive_test.cpp
  unit/evaluation_test.cpp
  unit/explore_test.cpp
  unit/formats_test.cpp
  unit/galaxy_stages_test.cpp
  unit/gradients_test.cpp
  unit/label_file_test.cpp
  unit/layouts_test.cpp
  unit/linkage_test.cpp
  unit/measure_test.cpp
  unit/missing_test.cpp
  unit/names_test.cpp
  unit/outputs_test.cpp
  unit/pictures_test.cpp
  unit/prep_test.cpp
  unit/prevalence_test.cpp
  unit/report_test.cpp
  unit/self_check_test.cpp
  unit/sim_test.cpp
  unit/sparse_link_test.cpp
  unit/stamps_test.cpp
  unit/standardise_test.cpp
  unit/streaming_test.cpp
  unit/surveys_test.cpp
  unit/tables_test.cpp
  unit/training_test.cpp
  unit/uneven_test.cpp
  unit/waiting_test.cpp)
target_link_libraries(unit_tests PRIVATE vqmorph_tools deps::archive deps::turbojpeg PNG::PNG)
target_compile_definitions(unit_tests PRIVATE
  VQMORPH_MPIEXEC="$<$<BOOL:${MPI_C_FOUND}>:${MPIEXEC_EXECUTABLE}>")
# As kernels/cpu/galaxies.cpp is compiled.
set_source_files_properties(unit/galaxy_stages_test.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
add_dependencies(unit_tests vqtrain hcluster)
vqmorph_add_tests(unit_tests)

# Debian's own Python comes first, since that is the one with Selenium.
find_program(VQMORPH_TEST_PYTHON python3 HINTS /usr/bin)
if(VQMORPH_TEST_PYTHON)
  add_test(NAME Report.InABrowser COMMAND ${VQMORPH_TEST_PYTHON} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/browser/report_test.py $<TARGET_FILE_DIR:vqtrain>)
  add_test(NAME Explorer.InABrowser COMMAND ${VQMORPH_TEST_PYTHON} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/browser/explorer_test.py $<TARGET_FILE_DIR:vqtrain>)
  set_tests_properties(Report.InABrowser Explorer.InABrowser PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT GOMP_SPINCOUNT=2000 TIMEOUT 600)
endif()
if(VQMORPH_PYTHON)
  add_test(NAME Python.Package COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider
    ${CMAKE_CURRENT_SOURCE_DIR}/python)
  add_test(NAME Paper.ShortForm COMMAND ${Python_EXECUTABLE}
    ${CMAKE_CURRENT_SOURCE_DIR}/docs/paper_test.py $<TARGET_FILE_DIR:vqtrain>)
  set(python_tests Python.Package Paper.ShortForm)
  foreach(page exploring fractions measurements recipes report research tutorial types)
    add_test(NAME Docs.ExamplesRun/${page} COMMAND ${Python_EXECUTABLE}
      ${CMAKE_CURRENT_SOURCE_DIR}/docs/examples_test.py ${PROJECT_SOURCE_DIR}/docs/${page}.md
      $<TARGET_FILE_DIR:vqtrain>)
    list(APPEND python_tests Docs.ExamplesRun/${page})
  endforeach()
  add_test(NAME Docs.LinksLead COMMAND ${Python_EXECUTABLE}
    ${CMAKE_CURRENT_SOURCE_DIR}/docs/links_test.py ${PROJECT_SOURCE_DIR})
  set_tests_properties(${python_tests}
    PROPERTIES TIMEOUT 600 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1;GOMP_SPINCOUNT=2000")
endif()
add_test(NAME Package.ServesTheExamples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/example_test
  ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
add_test(NAME GpuCheck.RunsItsStages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/gpu_check_test
  ${PROJECT_SOURCE_DIR})
add_test(NAME Scripts.PassOverACondaEnvironment COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/conda_test
  ${PROJECT_SOURCE_DIR})
set_tests_properties(Scripts.PassOverACondaEnvironment PROPERTIES SKIP_RETURN_CODE 77)
# So that the examples are linted with the rest.
add_library(examples OBJECT ${PROJECT_SOURCE_DIR}/examples/classify_array/main.cpp
  ${PROJECT_SOURCE_DIR}/examples/sort_by_gini/main.cpp)
target_link_libraries(examples PRIVATE vqmorph::pipeline)

if(VQMORPH_HAS_CUDA)
  add_subdirectory(emulator)
  add_executable(cudnn_tests cuda/plans_test.cpp)
  target_link_libraries(cudnn_tests PRIVATE vqmorph_pipeline deps::cuda_headers)
  vqmorph_add_tests(cudnn_tests)

  add_executable(load_cudnn cuda/load_cudnn.cpp)
  target_link_libraries(load_cudnn PRIVATE vqmorph_devices deps::cuda_headers)
  add_library(other_cudnn MODULE cuda/other_cudnn.cpp)
  target_link_libraries(other_cudnn PRIVATE deps::cuda_headers)
  add_test(NAME Cudnn.ABrokenOneIsNamed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/libraries_test
    $<TARGET_FILE:load_cudnn> ${cudnn_library_dir} $<TARGET_FILE:other_cudnn>)
  add_test(NAME Cudnn.IsFoundWhereItIsNamed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/configure_test
    ${CMAKE_COMMAND} ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER})
  target_sources(unit_tests PRIVATE cli/device_test.cpp)
endif()

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzz_parsers fuzz/main.cpp fuzz/parsers.cpp)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT fuzz/main.cpp)  # So that it is compiled and linted everywhere.
endif()
target_link_libraries(fuzz_parsers PRIVATE vqmorph_pipeline)
