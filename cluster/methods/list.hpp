// To add a method, put a file in this folder and a line in this list. The first is the default.
#pragma once

#include "cluster/method.hpp"

// clang-format off
#define VQ_EACH_METHOD(ENTRY) \
  ENTRY(divisive_method) \
  ENTRY(uneven_method) \
  ENTRY(ward_method) \
  ENTRY(average_method) \
  ENTRY(complete_method) \
  ENTRY(single_method)
// clang-format on

namespace vqmorph {

#define VQ_DECLARE(name) ClusterMethod name();
VQ_EACH_METHOD(VQ_DECLARE)
#undef VQ_DECLARE

}  // namespace vqmorph
