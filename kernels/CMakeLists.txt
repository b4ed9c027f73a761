add_library(vqmorph_kernels
  backend.cpp
  code_words.cpp
  packed_codes.cpp
  results.cpp
  cpu/adam.cpp
  cpu/backend.cpp
  cpu/batches.cpp
  cpu/bias_gradient.cpp
  cpu/ring_pool.cpp
  cpu/pairs/close_pairs.cpp
  cpu/pairs/kernels.cpp
  cpu/pairs/layout.cpp
  cpu/compress.cpp
  cpu/convolution.cpp
  cpu/end_step.cpp
  cpu/epilogue.cpp
  cpu/floats.cpp
  cpu/galaxies.cpp
  cpu/hamming.cpp
  cpu/hamming_x86.cpp
  cpu/loss.cpp
  cpu/normalise.cpp
  cpu/onednn.cpp
  cpu/pages.cpp
  cpu/nt_xent.cpp
  cpu/patches.cpp
  cpu/pointwise.cpp
  cpu/pooling.cpp
  cpu/quantise.cpp
  cpu/quantise_backward.cpp
  cpu/silhouette.cpp
  cpu/silhouette_gradient.cpp
  cpu/views.cpp
  cpu/winograd/block_floats.cpp
  cpu/winograd/convolution.cpp
  cpu/winograd/kernels.cpp
  cpu/winograd/tiling.cpp)
target_link_libraries(vqmorph_kernels PUBLIC vqmorph_base PRIVATE deps::dnnl)
# Lets loops with square roots and selects vectorise. Neither flag changes a result.
target_compile_options(vqmorph_kernels PRIVATE -fno-math-errno -fno-trapping-math)
# Fused multiplications would make stamps and measurements depend on the processor.
set_source_files_properties(cpu/galaxies.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(cpu/winograd/kernels.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

# The choice of back end, and the CUDA one. It is a target of its own so that the tests can build
# the same sources against an emulated device.
add_library(vqmorph_devices select.cpp)
target_link_libraries(vqmorph_devices PUBLIC vqmorph_kernels)

if(VQMORPH_HAS_CUDA)
  set(cuda_sources
    adam.cu
    backend.cpp
    ring_pool.cu
    close_pairs.cu
    context.cpp
    convolution.cpp
    cudnn_descriptor.cpp
    cudnn_graph.cpp
    cudnn_plan.cpp
    end_step.cu
    fork.cpp
    galaxies.cu
    gather.cu
    gradient_sums.cu
    graph.cpp
    hamming.cu
    loss.cu
    matmul.cpp
    normalise.cu
    nt_xent.cu
    pointwise.cu
    pooling.cu
    quantise.cu
    quantise_backward.cu
    shuffle.cu
    silhouette.cu
    silhouette_gradient.cu
    thin_convolution.cu
    vendor_check.cpp
    views.cu)
  list(TRANSFORM cuda_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/)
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
