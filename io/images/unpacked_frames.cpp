#include "io/images/unpacked_frames.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.hpp"

namespace vqmorph::io {

UnpackedFrames::~UnpackedFrames() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

FitsFile UnpackedFrames::open(const Path& path, bool wanted_later) {
  const std::scoped_lock lock(mutex_);
  std::error_code unreadable;
  const auto written = std::filesystem::last_write_time(path, unreadable);
  if (const auto found = kept_.find(path);
      found != kept_.end() && found->second.written == written) {
    const Range bytes = found->second.bytes;
    const Index length = round_up(bytes.count(), FitsFile::kBlock);
    if (void* mapped = mmap(nullptr, length, PROT_READ, MAP_SHARED, descriptor_, bytes.first);
        mapped != MAP_FAILED) {
      return FitsFile::open(
          path, std::string_view(static_cast<const char*>(mapped), bytes.count()),
          std::shared_ptr<void>(mapped, [length](void* start) { munmap(start, length); }));
    }
  }
  FitsFile file = FitsFile::open(path);
  if (wanted_later && !file.unpacked().empty()) {
    keep(path, file.unpacked(), written);
  }
  return file;
}

void UnpackedFrames::keep(const Path& path, std::string_view bytes,
                          std::filesystem::file_time_type written) {
  std::error_code failed;
  const Path folder = std::filesystem::temp_directory_path(failed);
  const auto free = static_cast<double>(std::filesystem::space(folder, failed).available);
  const Index end =
      round_up(size_ + round_up(std::ssize(bytes), FitsFile::kBlock), sysconf(_SC_PAGESIZE));
  // The temporary folder may itself be in memory.
  if (failed || static_cast<double>(end) >
                    std::min((free + static_cast<double>(size_)) / 2, memory_limit() / 4)) {
    return;
  }
  if (descriptor_ < 0) {
    descriptor_ = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  }
  // Reading a mapped hole on a full disk would kill the program.
  if (posix_fallocate(descriptor_, size_, end - size_) == 0 &&
      pwrite(descriptor_, bytes.data(), bytes.size(), size_) == std::ssize(bytes)) {
    kept_[path] = {{size_, size_ + std::ssize(bytes)}, written};
  }
  size_ = end;
}

}  // namespace vqmorph::io
