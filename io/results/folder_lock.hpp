#pragma once

#include <vector>

#include "io/files.hpp"

namespace vqmorph::io {

/// Keeps other jobs out of a folder of results. The system lifts it however the process ends. On a
/// file system with no locks it does nothing.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws if another job holds it.
  explicit FolderLock(const Path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// Removes the folders that it made, if they are still empty.
  ~FolderLock();

 private:
  std::vector<Path> made_;
  int descriptor_ = -1;
};

}  // namespace vqmorph::io
