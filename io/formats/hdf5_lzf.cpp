#include "io/formats/hdf5_lzf.hpp"

#include <hdf5.h>

#include <cstddef>

extern "C" {
#include <lzf.h>
}

namespace vqmorph::io {
namespace {

constexpr H5Z_filter_t kLzf = 32000;

/// Replaces `*buffer` and returns its new length, or 0 for failure. h5py's third setting is the
/// length of a whole chunk.
std::size_t decompress(unsigned flags, std::size_t count, const unsigned* settings,
                       std::size_t length, std::size_t* capacity, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0 || count < 3) {
    return 0;
  }
  void* chunk = H5allocate_memory(settings[2], false);
  if (chunk == nullptr ||
      lzf_decompress(*buffer, static_cast<unsigned>(length), chunk, settings[2]) != settings[2]) {
    H5free_memory(chunk);
    return 0;
  }
  H5free_memory(*buffer);
  *buffer = chunk;
  *capacity = settings[2];
  return settings[2];
}

}  // namespace

void register_lzf_filter() {
  static const H5Z_class2_t kFilter{H5Z_CLASS_T_VERS, kLzf,    1,         1, "lzf",
                                    nullptr,          nullptr, decompress};
  H5Zregister(&kFilter);
}

}  // namespace vqmorph::io
