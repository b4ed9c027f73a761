#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <string>

#include "base/error.hpp"
#include "kernels/cuda/vendor.hpp"

namespace vqmorph::cuda {
namespace {

/// A shared library that stays loaded for the life of the process.
class Library {
 public:
  /// With no `folder`, the loader searches as usual.
  Library(std::string_view name, int major, const std::filesystem::path& folder = {})
      : handle_(dlopen((folder / fmt::format("lib{}.so.{}", name, major)).c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) {
      fail("{}; {}", dlerror(),
           folder.empty() ? "add its folder to LD_LIBRARY_PATH" : "that cuDNN is incomplete");
    }
  }

  [[nodiscard]] std::filesystem::path path() const {
    const link_map* map = nullptr;
    dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return map->l_name;
  }

  template <class Function>
  void find(const char* symbol, Function& function) const {
    function = reinterpret_cast<Function>(dlsym(handle_, symbol));
    if (function == nullptr) {
      fail("{} has no {}", path().string(), symbol);
    }
  }

 private:
  void* handle_;
};

/// libcudnn only forwards calls to its parts, and aborts the process if one is missing. A cuDNN for
/// another major version of CUDA has the same file names, and aborts when it plans.
void require_usable(const Library& cudnn) {
  for (const char* part : {"cudnn_graph", "cudnn_engines_precompiled",
                           "cudnn_engines_runtime_compiled", "cudnn_heuristic"}) {
    const Library loaded(part, CUDNN_MAJOR, cudnn.path().parent_path());
  }
  decltype(&cudnnGetCudartVersion) cuda_version = nullptr;
  cudnn.find("cudnnGetCudartVersion", cuda_version);
  if (const std::size_t major = cuda_version() / 1000; major != CUDART_VERSION / 1000) {
    fail(
        "{0} is for CUDA {1}, and this program for CUDA {2}; put a cuDNN for CUDA {2} first in "
        "LD_LIBRARY_PATH",
        cudnn.path().string(), major, CUDART_VERSION / 1000);
  }
}

}  // namespace

const Cudnn& cudnn() {
  static const Cudnn kApi = [] {
    const Library library("cudnn", CUDNN_MAJOR);
    require_usable(library);
    Cudnn api{};
    library.find("cudnnGetVersion", api.version);
    library.find("cudnnGetErrorString", api.error_string);
    library.find("cudnnGetLastErrorString", api.last_error);
    library.find("cudnnCreate", api.create);
    library.find("cudnnDestroy", api.destroy);
    library.find("cudnnSetStream", api.set_stream);
    library.find("cudnnBackendCreateDescriptor", api.create_descriptor);
    library.find("cudnnBackendDestroyDescriptor", api.destroy_descriptor);
    library.find("cudnnBackendSetAttribute", api.set_attribute);
    library.find("cudnnBackendGetAttribute", api.get_attribute);
    library.find("cudnnBackendFinalize", api.finalize);
    library.find("cudnnBackendExecute", api.execute);
    return api;
  }();
  return kApi;
}

const Cublas& cublas() {
  static const Cublas kApi = [] {
    const Library library("cublas", CUBLAS_VER_MAJOR);
    Cublas api{};
    library.find("cublasGetStatusString", api.error_string);
    library.find("cublasCreate_v2", api.create);
    library.find("cublasDestroy_v2", api.destroy);
    library.find("cublasSetStream_v2", api.set_stream);
    library.find("cublasSetWorkspace_v2", api.set_workspace);
    library.find("cublasSetMathMode", api.set_math_mode);
    library.find("cublasGemmEx", api.gemm);
    return api;
  }();
  return kApi;
}

}  // namespace vqmorph::cuda
