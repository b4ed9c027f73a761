#pragma once

#include "io/files.hpp"

namespace vqmorph::io {

/// A user's file that a long-running program keeps. Its folder may be moved meanwhile.
class FollowedFile {
 public:
  /// Makes the folder if need be. The file need not exist.
  explicit FollowedFile(const Path& path);
  FollowedFile(const FollowedFile&) = delete;
  FollowedFile& operator=(const FollowedFile&) = delete;
  ~FollowedFile();

  /// Where it is now, at the end of any symbolic links. Throws if its folder is gone.
  [[nodiscard]] Path locate() const;
  /// Replaces its contents in one step, and keeps its links, its mode and its group.
  void replace(std::string_view bytes) const;

 private:
  Path given_;
  int folder_;
};

/// Gives a file the mode and the owners of another, as far as this user may, if that exists.
void copy_permissions(const Path& from, const Path& to);

}  // namespace vqmorph::io
