#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/context.hpp"

namespace vqmorph::cuda {

/// An operand of a matrix product, stored row by row, or its transpose.
struct Factor {
  Tensor values;
  bool transposed = false;
};

/// product (rows x columns) = left (rows x inner) x right (inner x columns), summed in fp32.
/// The product has the factors' type or is fp32.
Operation plan_matmul(Context& context, Index rows, Index inner, Index columns, Factor left,
                      Factor right, Tensor product);

}  // namespace vqmorph::cuda
