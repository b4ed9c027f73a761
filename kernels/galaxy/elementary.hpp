// Elementary functions as polynomials, which vectorise where the C library's do not. They are good
// to a millionth or better.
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

inline constexpr float kSmallAsinhLimit = 0.35F;

/// Of a number whose size is under that limit, as the logarithm of 1 + f. The order of the
/// operations is chosen so that it rounds just as asinhf does in glibc, up to version 2.40.
VQ_HOST_DEVICE inline float small_asinh(float value) {
  const bool linear = fabsf(value) < 0x1p-15F;
  const float size = kept_if(!linear, fabsf(value));  // Its square might be subnormal, and slow.
  const float f = size + size * size / (1 + sqrtf(1 + size * size));
  const float t = f / (2 + f);
  float series = 0;
  VQ_UNROLL for (const float term : {0.147981986F, 0.153138384F, 0.181835726F, 0.222221985F,
                                     0.285714298F, 0.400000006F, 0.666666687F}) {
    series = (series + term) * (t * t);
  }
  const float half_square = 0.5F * f * f;
  const float result = f - (half_square - t * (half_square + series));
  return copysignf(result + kept_if(linear, fabsf(value)), value);
}

}  // namespace vqmorph::galaxy
