# What belongs to a process and not to a library: the terminal, signals, sockets and MPI.
add_library(vqmorph_tools console.cpp explorer_server.cpp signals.cpp)
target_link_libraries(vqmorph_tools PUBLIC vqmorph_pipeline PRIVATE deps::boost)

if(MPI_C_FOUND)
  target_sources(vqmorph_tools PRIVATE mpi.cpp)
  target_link_libraries(vqmorph_tools PRIVATE MPI::MPI_C)
  target_compile_definitions(vqmorph_tools PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
else()
  target_sources(vqmorph_tools PRIVATE mpi_absent.cpp)
endif()

add_library(vqmorph_commands hcluster.cpp vqtrain.cpp)
target_link_libraries(vqmorph_commands PUBLIC vqmorph_tools PRIVATE CLI11::CLI11)

foreach(program vqtrain hcluster)
  add_executable(${program} main.cpp)
  target_compile_definitions(${program} PRIVATE VQMORPH_MAIN=${program}_main)
  target_link_libraries(${program} PRIVATE vqmorph_commands cpu_variants cuda_variants)
endforeach()
