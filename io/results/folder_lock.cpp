#include "io/results/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace vqmorph::io {

FolderLock::FolderLock(const Path& folder) {
  namespace fs = std::filesystem;
  const Path whole = fs::absolute(folder / ".");
  std::error_code refused;  // Whoever writes the results will say why.
  for (Path path = whole.parent_path(); !fs::exists(fs::symlink_status(path, refused));
       path = path.parent_path()) {
    made_.push_back(path);
  }
  fs::create_directories(whole, refused);
  descriptor_ = open(whole.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECTORY);
  if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    fail("another job is writing to {}; wait for it, or choose another folder", folder.string());
  }
}

FolderLock::~FolderLock() {
  for (const Path& folder : made_) {
    rmdir(folder.c_str());
  }
  close(descriptor_);
}

}  // namespace vqmorph::io
