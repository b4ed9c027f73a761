// Loads cuDNN as the CUDA back end does, which a machine with no GPU never gets as far as.
#include <exception>
#include <iostream>

#include "kernels/cuda/cudnn_descriptor.hpp"

int main() try {
  const vqmorph::cuda::Descriptor made(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
