// Stands for a cuDNN that was built for the major version of CUDA before ours.
#include <cuda_runtime_api.h>
#include <cudnn.h>

size_t cudnnGetCudartVersion() { return CUDART_VERSION - 1000; }
