#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/image.hpp"
#include "io/files.hpp"
#include "io/ids.hpp"

namespace vqmorph::io {

/// Of a larger image only the central square of this side is read: the stamp and sky around it.
inline constexpr Index kWindow = 256;

/// Marks an HDF5 stack as the output of `vqtrain prepare`, and names the recipe.
inline constexpr const char* kPreparedAttribute = "vqmorph_recipe";

struct Stamp {
  std::string id;
  std::string file;
  Image image;
  std::string recipe{};  ///< The one that, as the file says, has already been applied; or none.
};

/// What settles a file that could be read in more than one way. Empty means unset.
struct ReadOptions {
  std::string hdu{};
  std::string band{};
  std::string dataset{};
  bool stack = false;
};

struct StampSink {
  std::function<void(Stamp)> consume;
  /// Sees every id, in order, before its pixels are read.
  std::function<bool(const std::string&)> wanted = [](const std::string&) { return true; };
  /// Told each file's number of galaxies before any is read, so that it can refuse them.
  std::function<void(Index)> expect = [](Index) {};
  /// The galaxies of each file to look at.
  Range rows{};
};

/// The files among `inputs`, and the FITS and HDF5 files in the folders among them, by name.
std::vector<Path> list_image_files(const std::vector<Path>& inputs);

/// Streams the galaxies of all inputs, in order.
void read_stamps(const std::vector<Path>& inputs, const ReadOptions& options,
                 const StampSink& sink);

/// Throws the error for an id that occurs twice, after looking for the files that hold it.
[[noreturn]] void refuse_duplicate(const std::vector<Path>& inputs, const ReadOptions& options,
                                   const std::string& id);

/// The file's name without its format's and compression's endings.
std::string stem_of(const Path& path);

/// STEM:0, STEM:1 and so on, for a stack with no ids of its own.
Ids stack_ids(const Path& path, Range rows);

/// The part of an axis that is read.
struct Span {
  explicit Span(Index length)
      : first(length > kWindow ? (length - kWindow) / 2 : 0), count(std::min(length, kWindow)) {}

  Index first;
  Index count;
};

void read_fits_stamps(const Path& path, const ReadOptions& options, const StampSink& sink);
void read_hdf5_stamps(const Path& path, const ReadOptions& options, const StampSink& sink);

}  // namespace vqmorph::io
