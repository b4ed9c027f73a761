// Logarithms and exponentials as polynomials, which vectorise where the C library's do not. Both
// are good to about a millionth.
#pragma once

#include <numbers>

#include "kernels/galaxy/plane.hpp"

namespace vqmorph::galaxy {

/// Of a positive, normal number.
VQ_HOST_DEVICE inline float quick_log(float value) {
  constexpr int kRootOfHalf = 0x3f3504f3;
  const int exponent = (std::bit_cast<int>(value) - kRootOfHalf) >> 23;
  const auto mantissa = std::bit_cast<float>(std::bit_cast<int>(value) - exponent * (1 << 23));
  // The series of twice the inverse hyperbolic tangent.
  const float t = (mantissa - 1) / (mantissa + 1);
  const float tt = t * t;
  return static_cast<float>(exponent) * std::numbers::ln2_v<float> +
         t * (2 + tt * (2.F / 3 + tt * (2.F / 5 + tt * (2.F / 7))));
}

/// Of a number within 80 of zero.
VQ_HOST_DEVICE inline float quick_exp(float value) {
  const int biased = static_cast<int>(value * std::numbers::log2e_v<float> + 127.5F);
  const float r = value - static_cast<float>(biased - 127) * std::numbers::ln2_v<float>;
  return std::bit_cast<float>(biased << 23) *
         (1 + r * (1 + r * (1.F / 2 +
                            r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r * (1.F / 720)))))));
}

}  // namespace vqmorph::galaxy
