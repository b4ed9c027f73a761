#include <dlfcn.h>

#include <string>

#include "base/error.hpp"
#include "kernels/cuda/vendor.hpp"

namespace vqmorph::cuda {
namespace {

/// A shared library that stays loaded for the life of the process.
class Library {
 public:
  Library(std::string_view name, int major)
      : file_(fmt::format("lib{}.so.{}", name, major)), handle_(dlopen(file_.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) {
      fail("{}; add its folder to LD_LIBRARY_PATH", dlerror());
    }
  }

  template <class Function>
  void find(const char* symbol, Function& function) const {
    function = reinterpret_cast<Function>(dlsym(handle_, symbol));
    if (function == nullptr) {
      fail("{} has no {}", file_, symbol);
    }
  }

 private:
  std::string file_;
  void* handle_;
};

}  // namespace

const Cudnn& cudnn() {
  static const Cudnn kApi = [] {
    const Library library("cudnn", CUDNN_MAJOR);
    Cudnn api{};
    library.find("cudnnGetVersion", api.version);
    library.find("cudnnGetErrorString", api.error_string);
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
