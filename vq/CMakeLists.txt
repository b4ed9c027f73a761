file(GLOB parts CONFIGURE_DEPENDS losses/*.cpp quantisers/*.cpp)
add_library(vqmorph_vq
  ${parts}
  decoder.cpp
  encoder.cpp
  gradient_check.cpp
  lockstep.cpp
  model_selection.cpp
  outline.cpp
  profile.cpp
  self_check.cpp
  split.cpp
  test_examples.cpp
  trace.cpp
  trainer.cpp
  training_step.cpp
  validation.cpp
  whitening.cpp)
target_link_libraries(vqmorph_vq PUBLIC vqmorph_nn PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
