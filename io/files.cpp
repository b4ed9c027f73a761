#include "io/files.hpp"

#include <bzlib.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "io/text.hpp"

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

/// `read` fills a buffer and gives the count, which is 0 at the end.
std::string read_all(const Path& path, const auto& read) {
  constexpr int kChunk = 1 << 16;
  // A string that grows holds its old and its new memory at once.
  const double limit = std::min(0x1p32, memory_limit() / 4);
  std::string bytes;
  for (int count = 1; count > 0;) {
    const std::size_t size = bytes.size();
    if (static_cast<double>(size == 0 ? std::filesystem::file_size(path) : size) > limit) {
      bad_file(path, "holds more than {:.2g} GiB, the limit for a table or a packed file",
               limit / 0x1p30);
    }
    bytes.resize(size + kChunk);
    count = read(&bytes[size], kChunk);
    bytes.resize(size + std::max(count, 0));
  }
  return bytes;
}

std::string read_bzip2(const Path& path) {
  const std::unique_ptr<void, void (*)(BZFILE*)> file(BZ2_bzopen(path.c_str(), "rb"), BZ2_bzclose);
  if (!file) {
    bad_file(path, "{}", system_reason());
  }
  return read_all(path, [&](char* buffer, int size) {
    const int count = BZ2_bzread(file.get(), buffer, size);
    if (int status = 0; count < 0) {
      bad_file(path, "damaged bzip2 ({})", BZ2_bzerror(file.get(), &status));
    }
    return count;
  });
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

std::string read_head(const Path& path, std::size_t limit) {
  // Opening a pipe would otherwise wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    bad_file(path, "{}", system_reason());
  }
  std::string bytes(limit, '\0');
  struct stat status{};
  const bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  const ssize_t count = regular ? read(descriptor, bytes.data(), limit) : 0;
  const std::string reason = count < 0 ? system_reason() : "the file is empty";
  close(descriptor);
  if (count <= 0) {
    bad_file(path, "{}", regular ? reason : "not a regular file");
  }
  bytes.resize(count);
  return bytes;
}

bool is_packed(std::string_view head) {
  return head.starts_with("\x1f\x8b") || head.starts_with("BZh");
}

std::string read_file(const Path& path) {
  if (read_head(path, 3) == "BZh") {
    return read_bzip2(path);
  }
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) {
    bad_file(path, "{}", system_reason());
  }
  std::string bytes =
      read_all(path, [&](char* buffer, int size) { return gzread(file.get(), buffer, size); });
  int status = Z_OK;
  const std::string_view message = gzerror(file.get(), &status);
  if (status != Z_OK) {
    // zlib puts the path first.
    bad_file(path, "damaged gzip ({})", trim(message.substr(message.rfind(':') + 1)));
  }
  return bytes;
}

std::string_view as_text(const Path& path, std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) {
    fail("{}: not UTF-8 text; save it as UTF-8, and a spreadsheet as CSV", path.string());
  }
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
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
