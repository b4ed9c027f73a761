#include "io/stamps.hpp"

#include <array>

#include "base/error.hpp"
#include "io/hdf5_file.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

namespace fs = std::filesystem;

constexpr std::array kCompressionEndings{".gz", ".fz"};
constexpr std::array kFormatEndings{".fits", ".fit", ".fts", ".h5", ".hdf5", ".hdf"};

bool has_ending(const Path& path, const auto& endings) {
  return is_one_of(path.extension().string(), endings);
}

Path without(const Path& path, const auto& endings) {
  return has_ending(path, endings) ? path.stem() : path.filename();
}

bool looks_like_image(const Path& path) {
  // Hidden files include the ._NAME.fits that macOS leaves on shared disks.
  return !path.filename().string().starts_with('.') &&
         (has_ending(without(path, kCompressionEndings), kFormatEndings) ||
          has_ending(path, std::array{".fz"}));
}

}  // namespace

std::string stem_of(const Path& path) {
  return without(without(path, kCompressionEndings), kFormatEndings).string();
}

Ids stack_ids(const Path& path, Range rows) {
  const std::string stem = stem_of(path);
  Ids ids;
  for (Index row = rows.first; row < rows.last; ++row) {
    ids.push_back(fmt::format("{}:{}", stem, row));
  }
  return ids;
}

std::vector<Path> list_image_files(const std::vector<Path>& inputs) {
  std::vector<Path> files;
  for (const Path& input : inputs) {
    if (!fs::is_directory(input)) {
      require_readable(input);
      files.push_back(input);
      continue;
    }
    const auto before = std::ssize(files);
    for (const fs::directory_entry& entry : fs::directory_iterator(input)) {
      if (looks_like_image(entry.path()) && !entry.is_directory()) {
        files.push_back(entry.path());
      }
    }
    if (std::ssize(files) == before) {
      fail("{}: no FITS or HDF5 files in this folder (its subfolders are not searched)",
           input.string());
    }
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

void read_stamps(const std::vector<Path>& inputs, const ReadOptions& options,
                 const StampSink& sink) {
  for (const Path& file : list_image_files(inputs)) {
    const std::string head = read_head(file, 6);
    if (head == "SIMPLE" || head.starts_with("\x1f\x8b")) {
      read_fits_stamps(file, options, sink);
    } else if (Hdf5File::recognises(file)) {
      read_hdf5_stamps(file, options, sink);
    } else {
      fail("{}: neither a FITS nor an HDF5 file", file.string());
    }
  }
}

void refuse_duplicate(const std::vector<Path>& inputs, const ReadOptions& options,
                      const std::string& id) {
  std::vector<std::string> holders;
  for (const Path& file : list_image_files(inputs)) {
    const auto note = [&](const std::string& other) {
      if (other == id) {
        holders.push_back(file.string());
      }
      return false;
    };
    read_stamps({file}, options, {.consume = {}, .wanted = note});
    if (holders.size() > 1) {
      const std::string first = holders[0] == holders[1] ? "" : holders[0] + " and ";
      fail("{}{}: the id {} occurs twice", first, holders[1], id);
    }
  }
  fail("the id {} occurs twice in the input", id);
}

}  // namespace vqmorph::io
