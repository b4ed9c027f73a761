# A new kernel's file needs no line here.
file(GLOB_RECURSE cpu_sources CONFIGURE_DEPENDS cpu/*.cpp)
add_library(vqmorph_kernels backend.cpp code_words.cpp packed_codes.cpp results.cpp
  variants.cpp galaxy/sersic_table.cpp ${cpu_sources})
target_link_libraries(vqmorph_kernels PUBLIC vqmorph_base
  PRIVATE deps::dnnl $<BUILD_INTERFACE:deps::boost> $<BUILD_INTERFACE:Eigen3::Eigen>)
# Lets loops with square roots and selects vectorise. Neither flag changes a result.
target_compile_options(vqmorph_kernels PRIVATE -fno-math-errno -fno-trapping-math)
# Fused multiplications would make stamps and measurements depend on the processor.
set_source_files_properties(cpu/galaxies.cpp cpu/psf_fit.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(cpu/winograd/kernels.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

# The choice of back end, and the CUDA one. It is a target of its own so that the tests can build
# the same sources against an emulated device.
add_library(vqmorph_devices select.cpp)
target_link_libraries(vqmorph_devices PUBLIC vqmorph_kernels)

if(VQMORPH_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu cuda/*.cpp)
  list(FILTER cuda_sources EXCLUDE REGEX "/(absent|vendor_load)\\.cpp$")
  set(VQMORPH_CUDA_SOURCES ${cuda_sources} PARENT_SCOPE)
  if(VQMORPH_UNITY)
    # nvcc takes seconds over the headers of even a short file. CMake joins CUDA files only from 3.31.
    set(joined ${cuda_sources})
    list(FILTER joined INCLUDE REGEX "\\.cu$")
    list(FILTER joined EXCLUDE REGEX "/(galaxies|shuffle)\\.cu$")
    list(REMOVE_ITEM cuda_sources ${joined})
    list(TRANSFORM joined REPLACE "^.*/(cuda/[^/]*)$" "#include \"kernels/\\1\"\n")
    string(JOIN "" joined ${joined})
    file(CONFIGURE OUTPUT short_kernels.cu CONTENT "${joined}")
    list(APPEND cuda_sources ${CMAKE_CURRENT_BINARY_DIR}/short_kernels.cu)
  endif()
  target_sources(vqmorph_devices PRIVATE ${cuda_sources} cuda/vendor_load.cpp)
  # The runtime is installed with the libraries, so that linking them needs no CUDA Toolkit.
  set(runtime_folder ${CMAKE_INSTALL_LIBDIR}/vqmorph)
  install(FILES $<TARGET_FILE:CUDA::cudart_static> DESTINATION ${runtime_folder})
  target_link_libraries(vqmorph_devices PRIVATE $<BUILD_INTERFACE:deps::cuda_headers>
    $<BUILD_INTERFACE:CUDA::cudart_static>
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${runtime_folder}/libcudart_static.a>
    ${CMAKE_DL_LIBS} pthread rt)
  target_link_options(vqmorph_devices INTERFACE "LINKER:-rpath,${VQMORPH_CUDA_RPATH}")
else()
  target_sources(vqmorph_devices PRIVATE cuda/absent.cpp)
endif()
