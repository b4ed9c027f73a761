add_library(vqmorph_measure aperture.cpp indices.cpp sersic.cpp structure.cpp)
target_link_libraries(vqmorph_measure PUBLIC vqmorph_prep PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
# Lets loops with square roots vectorise. It changes no result.
target_compile_options(vqmorph_measure PRIVATE -fno-math-errno)
