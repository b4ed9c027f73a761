#pragma once

#include <map>
#include <mutex>

#include "io/formats/fits_file.hpp"

namespace vqmorph::io {

/// Keeps compressed frames unpacked, for a catalogue that comes back to them. They go in a
/// temporary file with no name, which no kill can leave behind. One that it has no room for is
/// unpacked again each time.
class UnpackedFrames {
 public:
  UnpackedFrames() = default;
  UnpackedFrames(const UnpackedFrames&) = delete;
  UnpackedFrames& operator=(const UnpackedFrames&) = delete;
  ~UnpackedFrames();

  FitsFile open(const Path& path, bool wanted_later);

 private:
  struct Kept {
    Range bytes;
    std::filesystem::file_time_type written;
  };

  void keep(const Path& path, std::string_view bytes, std::filesystem::file_time_type written);

  std::mutex mutex_;
  std::map<Path, Kept> kept_;
  int descriptor_ = -1;
  Index size_ = 0;
};

}  // namespace vqmorph::io
