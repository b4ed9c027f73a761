// Which files of a download are one galaxy's bands, weights and masks.
#pragma once

#include <vector>

#include "io/images/stamps.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// The files of one galaxy, or of one stack or frame: one for each band.
struct FileGroup {
  std::vector<ImageFile> bands;
  std::string id{};  ///< Set if the files' own names would not tell the galaxy.

  [[nodiscard]] Texts band_names() const;
  [[nodiscard]] std::vector<Path> all_files() const;
};

/// Groups files by their names, their headers and their positions on the sky, in the order in which
/// each group first comes. Gives nothing if every file stands alone. It opens them all only if
/// their names, or the headers of a sample, suggest otherwise.
std::vector<FileGroup> group_files(const std::vector<Path>& files);

/// Throws, naming the option, unless some group of several files has the bands that are wanted.
/// Returns whether there is any such group.
bool require_bands(const std::vector<FileGroup>& groups, const ReadOptions& options);

/// Reads the wanted bands of a group. With `strict`, a lone file of another band is a fault even if
/// the user named no band.
void read_group_stamps(const FileGroup& group, const ReadOptions& options, bool strict,
                       StampSink sink);

}  // namespace vqmorph::io
