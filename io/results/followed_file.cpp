#include "io/results/followed_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/results/outputs.hpp"

namespace vqmorph::io {
namespace {

int open_folder_of(const Path& file) {
  const Path folder = std::filesystem::absolute(file).parent_path();
  std::filesystem::create_directories(folder);
  const int descriptor = open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) {
    fail("{}: {}", folder.string(), system_reason());
  }
  return descriptor;
}

}  // namespace

FollowedFile::FollowedFile(const Path& path) : given_(path), folder_(open_folder_of(path)) {}

FollowedFile::~FollowedFile() { close(folder_); }

Path FollowedFile::locate() const {
  namespace fs = std::filesystem;
  constexpr int kMaxLinks = 40;
  Path path = fs::read_symlink(fmt::format("/proc/self/fd/{}", folder_)) / given_.filename();
  for (int links = 0; links < kMaxLinks && fs::is_symlink(path); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  if (!fs::is_directory(path.parent_path())) {
    fail("{}: its folder is gone. If it has moved to another disk, start again from there",
         given_.string());
  }
  return path;
}

void FollowedFile::replace(std::string_view bytes) const {
  const Path path = locate();
  if (std::filesystem::exists(path) && access(path.c_str(), W_OK) != 0) {
    fail("{}: {}", path.string(), system_reason());
  }
  Outputs::write_one({path, true}, [&](const Path& staged) {
    write_file(staged, bytes);
    copy_permissions(path, staged);
  });
}

void copy_permissions(const Path& from, const Path& to) {
  if (struct stat old{}; stat(from.c_str(), &old) == 0) {
    // Only root may give a file away, but anyone may choose among their own groups.
    [[maybe_unused]] const bool given = chown(to.c_str(), old.st_uid, old.st_gid) == 0 ||
                                        chown(to.c_str(), geteuid(), old.st_gid) == 0;
    chmod(to.c_str(), old.st_mode & ALLPERMS);
  }
}

}  // namespace vqmorph::io
