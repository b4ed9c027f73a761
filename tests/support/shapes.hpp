#pragma once

#include <vector>

#include "kernels/conv_shape.hpp"

namespace vqmorph::test {

/// Channels that fill no vector, one channel on either side, padding that differs by side, and
/// kernels that are smaller than their strides.
inline const std::vector<ConvShape>& awkward_shapes() {
  static const std::vector<ConvShape> kShapes{
      {3, 6, 5, 7, 4, 2},  {2, 5, 3, 19, 3, 1},    {3, 3, 6, 10, 1, 1},   {2, 8, 1, 5, 4, 2},
      {2, 6, 8, 1, 3, 1},  {2, 9, 1, 3, 8, 1},     {2, 6, 8, 8, 4, 1},    {5, 1, 9, 4, 1, 1},
      {2, 16, 1, 3, 8, 8}, {7, 1, 130, 131, 1, 1}, {3, 9, 35, 67, 1, 1},  {2, 16, 6, 5, 1, 2},
      {2, 6, 1, 3, 2, 3},  {2, 6, 4, 6, 3, 2},     {1, 12, 16, 32, 6, 3}, {1, 8, 32, 32, 2, 1}};
  return kShapes;
}

}  // namespace vqmorph::test
