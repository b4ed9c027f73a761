#include "io/images/psf_file.hpp"

#include <regex>
#include <tuple>

#include "base/memory.hpp"
#include "io/formats/fits_table.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/images/bands.hpp"
#include "io/images/fits_planes.hpp"
#include "io/images/input_files.hpp"
#include "io/images/psf_image.hpp"
#include "io/unicode.hpp"

namespace vqmorph::io {
namespace {

void require_room_for_psfs(const Path& path, Index count, Index height, Index width) {
  if (std::max(height, width) > kMaxPsfSide) {
    bad_file(path, "a PSF {} pixels across is over the limit, {}", std::max(height, width),
             kMaxPsfSide);
  }
  require_memory(static_cast<double>(count) * static_cast<double>(height * width) * sizeof(float),
                 path.string());
}

}  // namespace

PsfFile::PsfFile(Path path, const ReadOptions& options) : path_(std::move(path)) {
  const auto add = [&](const Path& file) {
    const ImageFormat format = format_of(file);
    if (format != ImageFormat::kFits && format != ImageFormat::kHdf5) {
      bad_file(file, "a PSF must be in linear flux, in FITS or HDF5");
    }
    return format == ImageFormat::kFits ? add_fits(file, options) : add_hdf5(file);
  };
  Ids ids;
  const bool folder = std::filesystem::is_directory(path_);
  if (folder) {
    const std::regex word("^psf[-_.]|[-_.]psf$", std::regex::icase);
    for (const Path& file : list_image_files({path_}).files) {
      add(file);
      ids.push_back(std::regex_replace(stem_of(file), word, ""));
      if (ids.size() != all_.size()) {
        bad_file(file, "holds several PSFs, and each file of a folder must hold one");
      }
    }
  } else {
    ids = add(path_);
  }
  if (const auto twice = find_duplicate(ids)) {
    fail("{}: has two PSFs for {}", path_.string(), *twice);
  }
  for (std::size_t i = 0; i < ids.size() && (folder || all_.size() > 1); ++i) {
    by_id_[composed(ids[i])] = i;
  }
  if (std::ranges::count(all_, nullptr) == std::ssize(all_)) {
    fail("{}: has no image of a star to use as a PSF", path_.string());
  }
}

Ids PsfFile::add_fits(const Path& path, const ReadOptions& options) {
  PlaneReader reader;
  const FitsFile& file = reader.open(path.string());
  FitsContents contents = list_contents(file);
  const auto is_named = [](const DescribedHdu& hdu) { return names_psf(hdu.name); };
  std::vector<DescribedHdu> hdus;
  std::ranges::copy_if(contents.others, std::back_inserter(hdus), is_named);
  if (hdus.empty()) {
    hdus = std::move(contents.images.empty() ? contents.others : contents.images);
  }
  // WebbPSF writes one PSF in several forms, with the finest first.
  if (hdus.size() > 1 && hdus.front().name == "OVERSAMP") {
    hdus.resize(1);
  }
  const std::size_t before = all_.size();
  Texts bands;
  Ids names;
  for (const DescribedHdu& hdu : hdus) {
    if (hdu.depths.size() > 1) {
      bad_file(path, "its PSFs have more axes than x, y and one other; keep one band's");
    }
    require_room_for_psfs(path, hdu.planes(), hdu.height(), hdu.width());
    for (Index plane = 0; plane < hdu.planes(); ++plane) {
      all_.push_back(as_psf(reader.read({hdu, plane}, {0, hdu.height()}, {0, hdu.width()}).image,
                            psf_sampling(*hdu.header)));
      const std::string named = wavelength_of(plain_band(hdu.name)) ? hdu.name : hdu.band;
      bands.push_back(hdu.plane_bands.empty() ? named : hdu.plane_bands[plane]);
      names.push_back(hdu.name);
    }
  }
  if (bands.size() > 1 && !find_duplicate(bands)) {
    const Index wanted = choose_bands(path, bands, std::ssize(bands), options).wanted.front();
    all_[before] = all_[before + wanted];
    all_.resize(before + 1);
    return {};
  }
  for (const int number : contents.tables) {
    std::ignore = file.move_to(number);
    const TableReader table(file);
    if (auto ids = table.rows() == std::ssize(names) ? table.ids() : std::nullopt) {
      return *std::move(ids);
    }
  }
  const bool named = !find_duplicate(names) && std::ranges::none_of(hdus, is_named) &&
                     std::ranges::count(names, "") == 0;
  return named ? names : Ids();
}

Ids PsfFile::add_hdf5(const Path& path) {
  const Hdf5File file = Hdf5File::open(path);
  const Texts datasets = file.datasets();
  Texts found;
  std::ranges::copy_if(datasets, std::back_inserter(found), [&](const std::string& name) {
    return !file.holds_text(name) && (file.shape(name).size() == 2 || file.shape(name).size() == 3);
  });
  if (std::ranges::any_of(found, names_psf)) {
    std::erase_if(found, std::not_fn(names_psf));
  }
  if (found.size() != 1) {
    bad_file(path, "needs one dataset psf, shaped (H, W) or (N, H, W)");
  }
  Shape count = file.shape(found.front());
  const Index height = count[count.size() - 2];
  const Index width = count.back();
  const Index stars = count.size() == 3 ? std::exchange(count[0], 1) : 1;
  require_room_for_psfs(path, stars, height, width);
  file.require_numbers(found.front());
  for (Shape first(count.size()); first[0] < stars; ++first[0]) {
    Stamp star;
    set_pixels(star, file.read_floats<double>(found.front(), first, count), width);
    all_.push_back(as_psf(std::move(star.image)));
  }
  const auto id = find_id_name(datasets);
  return id && file.shape(datasets[*id]) == Shape{stars} ? file.read_ids(datasets[*id], {0, stars})
                                                         : Ids();
}

void PsfFile::require_count(Index galaxies) const {
  if (needs_order() && galaxies != std::ssize(all_)) {
    fail("{}: has {} PSFs with no ids, and there are {} galaxies", path_.string(), all_.size(),
         galaxies);
  }
}

std::shared_ptr<const PsfImage> PsfFile::of(const Stamp& stamp) const {
  std::size_t place = needs_order() ? stamp.row : 0;
  if (!by_id_.empty()) {
    const auto found = by_id_.find(composed(stamp.id));
    place = found == by_id_.end() ? all_.size() : found->second;
  }
  if (place >= all_.size() || !all_[place]) {
    bad_file("", "{} has {} PSF for it", path_.string(), place < all_.size() ? "a blank" : "no");
  }
  return all_[place];
}

}  // namespace vqmorph::io
