#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace vqmorph::io {

using Path = std::filesystem::path;

/// A fault in a file that no option would mend. A reader of many galaxies goes on to the next.
class BadFile : public Error {
 public:
  BadFile(const std::string& file, const std::string& reason)
      : Error(file + ": " + reason), start_(file.size() + 2) {}
  [[nodiscard]] std::string reason() const { return std::string(what()).substr(start_); }

 private:
  std::size_t start_;
};

template <class... Args>
[[noreturn]] void bad_file(const std::string& file, fmt::format_string<Args...> format,
                           Args&&... args) {
  throw BadFile(file, fmt::format(format, std::forward<Args>(args)...));
}

/// The reason of the BadFile that `action` throws, or nothing.
std::string fault_of(const auto& action) {
  try {
    action();
    return "";
  } catch (const BadFile& error) {
    return error.reason();
  }
}

/// "vqmorph" and its version, as recorded in every output.
std::string creator();

/// Throws if a file of this kind ("model", say) has a later format version than this program's.
void require_known_version(const Path& path, std::string_view kind, std::int64_t version, int ours);

/// The file's first `limit` bytes. Throws, with the system's reason, unless it is a file that can
/// be read and is not empty.
std::string read_head(const Path& path, std::size_t limit);

/// Whether a file that starts like this is gzip, bzip2, xz or zstd.
bool is_packed(std::string_view head);

/// The whole file, unpacked. One that holds more than 4 GiB is refused.
std::string read_file(const Path& path);

/// A file's bytes without a byte-order mark. Throws if they cannot be UTF-8 text.
std::string_view as_text(const Path& path, std::string_view bytes);

/// The path itself or, if it is a folder, the file of this name in it.
Path file_in(const Path& path, const char* name);

void write_file(const Path& path, std::string_view bytes);
void append_to_file(const Path& path, std::string_view bytes);
/// Without this a power cut can leave a renamed file empty, and NFS reports a full disk only here.
void flush_to_disk(const Path& file);

/// What errno stands for.
std::string system_reason();

}  // namespace vqmorph::io
