#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/error.hpp"

namespace vqmorph::io {
namespace {

void write(const Path& path, std::string_view bytes, std::ios::openmode mode) {
  std::ofstream file(path, std::ios::binary | mode);
  file << bytes;
  file.close();
  if (!file) {
    fail("{}: {}", path.string(), system_reason());
  }
}

}  // namespace

std::string creator() { return "vqmorph " VQMORPH_VERSION; }

std::string system_reason() { return std::generic_category().message(errno); }

void require_known_version(const Path& path, std::string_view kind, std::int64_t version,
                           int ours) {
  if (version > ours) {
    fail("{}: {} format {} is newer than this program's, {}; upgrade vqmorph", path.string(), kind,
         version, ours);
  }
}

void require_readable(const Path& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    fail("{}: not a regular file", path.string());
  }
  if (!std::ifstream(path)) {
    fail("{}: {}", path.string(), system_reason());
  }
  if (std::filesystem::is_empty(path)) {
    fail("{}: the file is empty", path.string());
  }
}

std::string read_head(const Path& path, std::size_t limit) {
  require_readable(path);
  std::string bytes(limit, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), static_cast<std::streamsize>(limit));
  bytes.resize(file.gcount());
  return bytes;
}

std::string read_file(const Path& path) {
  constexpr unsigned kChunk = 1U << 16U;
  constexpr std::size_t kLimit = std::size_t{4} << 30U;
  require_readable(path);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) {
    fail("{}: {}", path.string(), system_reason());
  }
  std::string bytes;
  for (int count = 1; count > 0;) {
    const std::size_t size = bytes.size();
    if (size > kLimit || std::filesystem::file_size(path) > kLimit) {
      fail("{}: holds more than 4 GiB, the limit for a table or a gzip file", path.string());
    }
    bytes.resize(size + kChunk);
    count = gzread(file.get(), &bytes[size], kChunk);
    bytes.resize(size + std::max(count, 0));
  }
  int status = Z_OK;
  const char* message = gzerror(file.get(), &status);
  if (status != Z_OK) {
    fail("{}", message);  // zlib puts the path first.
  }
  return bytes;
}

void write_file(const Path& path, std::string_view bytes) { write(path, bytes, std::ios::trunc); }

void append_to_file(const Path& path, std::string_view bytes) { write(path, bytes, std::ios::app); }

void flush_to_disk(const Path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  const std::string reason = system_reason();
  if (descriptor >= 0) {
    close(descriptor);
  }
  if (!flushed) {
    fail("{}: {}", file.string(), reason);
  }
}

}  // namespace vqmorph::io
