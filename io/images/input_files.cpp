#include "io/images/input_files.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

namespace fs = std::filesystem;

constexpr std::array kCompressionEndings{".gz", ".fz", ".bz2"};
constexpr std::array kFormatEndings{".fits", ".fit", ".fts", ".h5",  ".hdf5",
                                    ".hdf",  ".png", ".jpg", ".jpeg"};
constexpr std::array kListEndings{".txt", ".lst", ".lis", ".list"};

bool has_ending(const Path& path, const auto& endings) {
  return is_one_of(path.extension().string(), endings);
}

Path without(const Path& path, const auto& endings) {
  return has_ending(path, endings) ? path.stem() : path.filename();
}

bool looks_like_image(const Path& path) {
  return has_ending(without(path, kCompressionEndings), kFormatEndings) ||
         has_ending(path, std::array{".fz"});
}

bool present(const Path& path) {
  std::error_code unreachable;
  return fs::exists(path, unreachable);
}

bool holds_results(const Path& folder) {
  return std::ranges::any_of(std::array{"model.h5", "checkpoint.h5", "tree.h5"},
                             [&](const char* name) { return present(folder / name); });
}

/// A folder's images or, if it has none, its subfolders'. `seen` ends a loop of links.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders are.
void add_folder(const Path& folder, std::set<Path>& seen, std::vector<Path>& files) {
  if (!seen.insert(fs::canonical(folder)).second) {
    return;
  }
  std::vector<std::string> images;
  std::set<Path> subfolders;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    // Hidden files include the ._NAME.fits that macOS leaves on shared disks.
    if (entry.path().filename().string().starts_with('.')) {
      continue;
    }
    if (std::error_code broken; entry.is_directory(broken)) {
      subfolders.insert(entry.path());
    } else if (looks_like_image(entry.path())) {
      images.push_back(entry.path());
    }
  }
  std::ranges::sort(images);
  files.insert(files.end(), images.begin(), images.end());
  for (const Path& subfolder : images.empty() ? subfolders : std::set<Path>()) {
    if (!holds_results(subfolder)) {
      add_folder(subfolder, seen, files);
    }
  }
}

void add_folder(const Path& folder, std::vector<Path>& files) {
  const std::size_t before = files.size();
  std::set<Path> seen;
  add_folder(folder, seen, files);
  if (files.size() == before) {
    fail("{}: no FITS, HDF5, PNG or JPEG files in this folder", folder.string());
  }
}

Path resolve(const Path& list, const Path& entry, const Path& working_folder) {
  Path beside = list.parent_path() / entry;
  Path here = working_folder / entry;
  if (beside == here || !present(here)) {
    return beside;
  }
  if (std::error_code ignored; present(beside) && !fs::equivalent(beside, here, ignored)) {
    fail("{}: {} is both beside the list and in the working folder; list full paths", list.string(),
         entry.string());
  }
  return here;
}

void add_list(const Path& list, const Path& working_folder, std::vector<Path>& files) {
  const std::string bytes = read_file(list);
  const std::size_t before = files.size();
  for (std::string_view text = as_text(list, bytes); !text.empty();) {
    std::string_view line = trim(take_line(text));
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"')) {
      line = line.substr(1, line.size() - 2);
    }
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    Path path = resolve(list, line, working_folder);
    if (std::error_code unreachable; fs::is_directory(path, unreachable)) {
      add_folder(path, files);
    } else {
      files.push_back(std::move(path));
    }
  }
  if (std::none_of(files.begin() + static_cast<Index>(before), files.end(), present)) {
    fail("{}: was read as a list of paths, one a line, and names no file that exists",
         list.string());
  }
}

}  // namespace

bool is_marked_as_list(const Path& input) {
  return input.string().starts_with('@') && !present(input);
}

std::vector<Path> list_image_files(const std::vector<Path>& inputs, const Path& working_folder) {
  std::vector<Path> files;
  for (const Path& input : inputs) {
    std::error_code absent;
    const fs::file_status status = fs::status(input, absent);
    if (is_marked_as_list(input)) {
      add_list(input.string().substr(1), working_folder, files);
    } else if (absent) {
      fail("{}: {}", input.string(), absent.message());
    } else if (fs::is_directory(status)) {
      add_folder(input, files);
    } else if (has_ending(input, kListEndings)) {
      add_list(input, working_folder, files);
    } else {
      files.push_back(input);
    }
  }
  return files;
}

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

}  // namespace vqmorph::io
