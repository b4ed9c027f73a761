#pragma once

#include <unordered_map>

#include "io/images/stamps.hpp"
#include "io/tables/ids.hpp"

namespace vqmorph::io {

/// The PSFs that a user gives: one for all the galaxies, or one for each.
class PsfFile {
 public:
  /// Of a FITS or HDF5 file, or of a folder of those that are named after their galaxies.
  PsfFile(Path path, const ReadOptions& options);

  /// Throws if they can be matched to galaxies only by their order, and are not so many.
  void require_count(Index galaxies) const;
  [[nodiscard]] bool needs_order() const { return all_.size() > 1 && by_id_.empty(); }

  /// Throws a BadFile if the galaxy has none.
  [[nodiscard]] std::shared_ptr<const PsfImage> of(const Stamp& stamp) const;

 private:
  /// Each adds the file's images, and gives their ids if it has any.
  Ids add_fits(const Path& path, const ReadOptions& options);
  Ids add_hdf5(const Path& path);

  Path path_;
  std::vector<std::shared_ptr<const PsfImage>> all_;
  std::unordered_map<std::string, std::size_t> by_id_;
};

}  // namespace vqmorph::io
