#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include <span>
#include <string>

namespace vqmorph::io {

/// CRC-32.
class Checksum {
 public:
  /// The bytes of a vector or a string.
  Checksum& add(const auto& values) {
    if (!values.empty()) {  // A null pointer would start the sum again.
      sum_ = crc32_z(sum_, reinterpret_cast<const Bytef*>(values.data()),
                     std::span(values).size_bytes());
    }
    return *this;
  }

  [[nodiscard]] std::int64_t number() const { return static_cast<std::int64_t>(sum_); }
  [[nodiscard]] std::string text() const { return fmt::format("{:08x}", sum_); }

 private:
  uLong sum_ = 0;
};

}  // namespace vqmorph::io
