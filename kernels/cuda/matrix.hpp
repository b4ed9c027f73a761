#pragma once

#include "kernels/conv_shape.hpp"
#include "kernels/tensor.hpp"

namespace vqmorph::cuda {

/// A matrix as our own kernels read it. With a `kernel`, the values are images, and a row is the
/// patch under one coarse pixel: it is gathered while it is read, and never stored (implicit GEMM).
struct Matrix {
  Tensor values;
  int rows = 0;
  int columns = 0;
  int size = 0;  ///< From here on, as in ConvShape.
  int kernel = 0;
  int stride = 0;
  int pad = 0;
};

inline Matrix matrix_of(Tensor values, Index columns) {
  return {values, static_cast<int>(values.size / columns), static_cast<int>(columns)};
}

/// The fine map of a 1x1 convolution or of an image's, with a row for each coarse pixel.
inline Matrix fine_matrix(const ConvShape& shape, Tensor fine) {
  if (shape.is_matrix_product()) {
    return matrix_of(fine, shape.channels);
  }
  return {fine,
          static_cast<int>(shape.coarse_pixels()),
          static_cast<int>(shape.kernel * shape.kernel),
          static_cast<int>(shape.size),
          static_cast<int>(shape.kernel),
          static_cast<int>(shape.stride),
          static_cast<int>(shape.pad_before())};
}

}  // namespace vqmorph::cuda
