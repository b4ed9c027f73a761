#pragma once

#include <compare>

#include "base/index.hpp"

namespace vqmorph {

/// The two square maps that a convolution with "same" padding connects:
///   fine    batch x size x size x channels
///   coarse  batch x (size / stride) x (size / stride) x filters
/// through weights of filters x kernel x kernel x channels. The stride divides the size.
struct ConvShape {
  Index batch = 1;
  Index size = 1;
  Index channels = 1;
  Index filters = 1;
  Index kernel = 1;
  Index stride = 1;

  [[nodiscard]] VQ_HOST_DEVICE constexpr Index coarse_size() const { return size / stride; }
  /// On both sides together. A kernel that is smaller than its stride needs none.
  [[nodiscard]] VQ_HOST_DEVICE constexpr Index padding() const {
    return kernel > stride ? kernel - stride : 0;
  }
  [[nodiscard]] VQ_HOST_DEVICE constexpr Index pad_before() const { return padding() / 2; }
  [[nodiscard]] constexpr Index pad_after() const { return padding() - pad_before(); }
  [[nodiscard]] constexpr Index coarse_pixels() const {
    return batch * coarse_size() * coarse_size();
  }
  [[nodiscard]] constexpr Index fine_count() const { return batch * size * size * channels; }
  [[nodiscard]] constexpr Index coarse_count() const { return coarse_pixels() * filters; }
  [[nodiscard]] constexpr Index weight_count() const {
    return filters * kernel * kernel * channels;
  }
  [[nodiscard]] constexpr bool is_matrix_product() const { return kernel == 1 && stride == 1; }
  /// One channel would fill one lane of a vector on any hardware. So a convolution of an image is
  /// done as a matrix product, `over_patches`, whose channels are the pixels under the kernel.
  [[nodiscard]] constexpr bool is_of_image() const { return channels == 1 && !is_matrix_product(); }
  [[nodiscard]] constexpr ConvShape over_patches() const {
    return {batch, coarse_size(), kernel * kernel, filters, 1, 1};
  }

  auto operator<=>(const ConvShape&) const = default;
};

}  // namespace vqmorph
