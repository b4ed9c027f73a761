add_library(vqmorph_vq
  architecture.cpp
  autoencoder.cpp
  decoder.cpp
  encoder.cpp
  lockstep.cpp
  model_selection.cpp
  models/cae.cpp
  models/contrastive.cpp
  models/paper.cpp
  profile.cpp
  quantiser.cpp
  self_check.cpp
  split.cpp
  trainer.cpp
  validation.cpp)
target_link_libraries(vqmorph_vq PUBLIC vqmorph_nn)
