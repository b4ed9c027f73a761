// To add a layer, put a file in this folder with a function NAME_layer, and a line in this list.
#pragma once

#include "nn/layer.hpp"

// clang-format off
#define VQ_EACH_LAYER(ENTRY) \
  ENTRY(add) \
  ENTRY(attention) \
  ENTRY(average_pool) \
  ENTRY(batch_norm) \
  ENTRY(centre) \
  ENTRY(concatenate) \
  ENTRY(conv) \
  ENTRY(dense) \
  ENTRY(gelu) \
  ENTRY(global_pool) \
  ENTRY(group_norm) \
  ENTRY(max_pool) \
  ENTRY(mean_of_views) \
  ENTRY(normalise) \
  ENTRY(relu) \
  ENTRY(rings) \
  ENTRY(silu) \
  ENTRY(transposed_conv) \
  ENTRY(upsample)
// clang-format on

namespace vqmorph {

#define VQ_DECLARE(name) Value& name##_layer(const Layer& layer);
VQ_EACH_LAYER(VQ_DECLARE)
#undef VQ_DECLARE

}  // namespace vqmorph
