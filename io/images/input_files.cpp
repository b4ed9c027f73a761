#include "io/images/input_files.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/error.hpp"
#include "io/formats/fits_file.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/images/stamps.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

namespace fs = std::filesystem;

constexpr std::array kCompressionEndings{".gz", ".fz", ".bz2", ".xz", ".zst"};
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

enum class Maker : std::uint8_t { kUser, kPrepare, kOurs };

Maker maker_of(const Path& path) {
  Maker maker = Maker::kUser;
  fault_of([&] {
    if (const ImageFormat format = format_of(path); format == ImageFormat::kHdf5) {
      const Hdf5File file = Hdf5File::open(path);
      maker = file.attribute(kPreparedAttribute) ? Maker::kPrepare : maker;
      maker = file.attribute("format").value_or("").starts_with("vqmorph") ? Maker::kOurs : maker;
    } else if (format == ImageFormat::kFits && !is_packed_name(path)) {
      const FitsFile file = FitsFile::open(path);
      if (file.move_to(1) == BINARY_TBL &&
          file.text("CREATOR").value_or("").starts_with("vqmorph")) {
        maker = Maker::kOurs;
      }
    }
  });
  return maker;
}

/// Leaves out our own results. Prepared stamps stay only if they are all that there is. Of many
/// files, only those with a telling name are opened.
void drop_results(const Path& folder, bool has_subfolders, std::vector<Path>& images) {
  constexpr std::size_t kFew = 16;
  const auto is_hdf5 = [](const Path& path) {
    return has_ending(path, std::array{".h5", ".hdf5"});
  };
  const bool few_stacks = std::ranges::count_if(images, is_hdf5) <= Index{kFew};
  const bool few = images.size() <= kFew;
  const bool classes = present(folder / "tree.h5");
  std::vector<Path> prepared;
  std::erase_if(images, [&](const Path& path) {
    const std::string name = lower(path.filename());
    const bool suspect = few || (few_stacks && is_hdf5(path)) ||
                         name.find("codes") != std::string::npos || name.starts_with("cluster") ||
                         name.starts_with("class");
    const Maker maker = suspect ? maker_of(path) : Maker::kUser;
    if (maker == Maker::kPrepare) {
      prepared.push_back(path);
    }
    return maker != Maker::kUser || (classes && name == "overview.png");
  });
  if (images.empty() && !has_subfolders) {
    images = std::move(prepared);
  }
}

/// Whatever is not known to be a table, a document or a script may be an image.
void note_others(const Path& folder, const std::map<std::string, Index>& endings,
                 Listing& listing) {
  static const Texts kNoImages = split(
      ".txt .lst .lis .list .csv .ecsv .tsv .tbl .cat .dat .vot .votable .xml .parquet .xlsx .ods "
      ".json .journal .yaml .yml .toml .md .rst .html .pdf .tex .log .reg .py .ipynb .sh .md5",
      " ");
  constexpr Index kMostReadmes = 3;
  Texts kinds;
  for (const auto& [ending, count] : endings) {
    if (!is_one_of(ending, kNoImages) && (!ending.empty() || count > kMostReadmes)) {
      kinds.push_back(fmt::format("{} {}", count, ending.empty() ? "with no ending" : ending));
    }
  }
  if (!kinds.empty()) {
    kinds.resize(std::min<std::size_t>(kinds.size(), 5));
    listing.notes.push_back(
        fmt::format("{}: files that are not named as FITS, HDF5, PNG or JPEG are left out: {}",
                    folder.string(), fmt::join(kinds, ", ")));
  }
}

/// A folder's images or, if it has none, its subfolders'. `seen` ends a loop of links.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders are.
Listing list_folder(const Path& folder, std::set<Path>& seen) {
  if (!seen.insert(fs::canonical(folder)).second) {
    return {};
  }
  std::vector<std::string> names;
  std::set<Path> subfolders;
  std::map<std::string, Index> other_endings;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    // Hidden files include the ._NAME.fits that macOS leaves on shared disks.
    if (entry.path().filename().string().starts_with('.')) {
      continue;
    }
    if (std::error_code broken; !entry.is_directory(broken)) {
      if (looks_like_image(entry.path())) {
        names.push_back(entry.path());
      } else {
        ++other_endings[lower(without(entry.path(), kCompressionEndings).extension())];
      }
    } else if (!holds_results(entry) && entry.path().extension() != ".parts" &&
               (entry.path().filename() != "montages" || !holds_results(folder))) {
      subfolders.insert(entry.path());
    }
  }
  Listing below;
  for (const Path& subfolder : subfolders) {
    if (access(subfolder.c_str(), R_OK | X_OK) == 0 || names.empty()) {
      below.add(list_folder(subfolder, seen));
    }
  }
  std::ranges::sort(names);
  Listing own{{names.begin(), names.end()}};
  drop_results(folder, !below.files.empty(), own.files);
  note_others(folder, other_endings, own);
  if (own.files.empty()) {
    own.add(std::move(below));
    return own;
  }
  if (below.files.size() > own.files.size()) {
    fail(
        "{}: has {} image files, such as {}, and {} more in its subfolders; name the files or the "
        "subfolders that you mean",
        folder.string(), own.files.size(), own.files.front().filename().string(),
        below.files.size());
  }
  if (!below.files.empty()) {
    own.notes.push_back(
        fmt::format("{} has images of its own, so the {} in its subfolders are not read",
                    folder.string(), below.files.size()));
  }
  return own;
}

Listing list_folder(const Path& folder) {
  std::set<Path> seen;
  Listing found = list_folder(folder, seen);
  if (found.files.empty()) {
    fail("{}: no FITS, HDF5, PNG or JPEG files in this folder{}", folder.string(),
         found.notes.empty() ? "" : "; " + found.notes.front());
  }
  // There may be a subfolder for each galaxy.
  if (constexpr std::size_t kMostNotes = 5; found.notes.size() > kMostNotes) {
    found.notes[kMostNotes - 1] =
        fmt::format("files are left out of {} more folders", found.notes.size() - kMostNotes + 1);
    found.notes.resize(kMostNotes);
  }
  return found;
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

void add_list(const Path& list, const Path& working_folder, Listing& listing) {
  std::vector<Path>& files = listing.files;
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
      listing.add(list_folder(path));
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

void Listing::add(Listing more) {
  std::ranges::move(more.files, std::back_inserter(files));
  std::ranges::move(more.notes, std::back_inserter(notes));
}

bool is_packed_name(const Path& path) {
  return has_ending(path, kCompressionEndings) && !has_ending(path, std::array{".fz"});
}

bool is_picture_name(const Path& path) {
  return has_ending(path, std::array{".png", ".jpg", ".jpeg"});
}

Listing list_image_files(const std::vector<Path>& inputs, const Path& working_folder) {
  Listing listing;
  for (const Path& input : inputs) {
    std::error_code absent;
    const fs::file_status status = fs::status(input, absent);
    if (is_marked_as_list(input)) {
      add_list(input.string().substr(1), working_folder, listing);
    } else if (absent) {
      fail("{}: {}", input.string(), absent.message());
    } else if (fs::is_directory(status)) {
      listing.add(list_folder(input));
    } else if (has_ending(input, kListEndings)) {
      add_list(input, working_folder, listing);
    } else {
      listing.files.push_back(input);
    }
  }
  return listing;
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
