#include "io/files.hpp"

#include <archive.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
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

/// bzip2, xz or zstd, in any number of streams.
std::string read_by_libarchive(const Path& path) {
  const std::unique_ptr<archive, int (*)(archive*)> file(archive_read_new(), archive_read_free);
  const auto check = [&](la_ssize_t result) {
    if (result < 0) {
      const char* reason = archive_error_string(file.get());
      bad_file(path, "cannot be unpacked ({})", reason != nullptr ? reason : "it is damaged");
    }
    return static_cast<int>(result);
  };
  for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                             archive_read_support_filter_zstd, archive_read_support_format_raw}) {
    support(file.get());
  }
  archive_entry* entry = nullptr;
  check(archive_read_open_filename(file.get(), path.c_str(), 1 << 16));
  check(archive_read_next_header(file.get(), &entry));
  return read_all(path, [&](char* buffer, int size) {
    return check(archive_read_data(file.get(), buffer, size));
  });
}

constexpr std::string_view kGzip = "\x1f\x8b";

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
  return std::ranges::any_of(
      std::array<std::string_view, 4>{kGzip, "BZh", "\3757zXZ", "(\265/\375"},
      [&](std::string_view magic) { return head.starts_with(magic); });
}

std::string read_file(const Path& path) {
  // libarchive does not verify the checksum of gzip, so zlib reads that.
  if (const std::string head = read_head(path, 6); is_packed(head) && !head.starts_with(kGzip)) {
    return read_by_libarchive(path);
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

Path file_in(const Path& path, const char* name) {
  std::error_code absent;
  return std::filesystem::is_directory(path, absent) ? path / name : path;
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
