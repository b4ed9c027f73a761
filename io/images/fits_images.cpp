#include "io/images/fits_images.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "io/images/bands.hpp"
#include "io/images/psf_image.hpp"
#include "io/images/stamps.hpp"
#include "io/images/surveys.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

constexpr int kMaxAxes = 9;

/// The library unpacks a whole tile to read one pixel of it.
void find_tiles(DescribedHdu& hdu) {
  constexpr double kMaxTilePixels = 0x1p30;
  if (hdu.header->own("ZIMAGE") == nullptr) {
    return;
  }
  double pixels = 1;
  for (std::size_t axis = 1; axis <= hdu.axes.size(); ++axis) {
    pixels *=
        hdu.header->number(fmt::format("ZTILE{}", axis)).value_or(axis == 1 ? hdu.width() : 1);
  }
  if (pixels < 1 || pixels > kMaxTilePixels) {
    bad_file(hdu.file, "its compressed tiles of {:.0f} pixels are over the limit, 2^30", pixels);
  }
  const auto side = [&](const char* key, Index usual, Index most) {
    return std::clamp<Index>(std::llround(hdu.header->number(key).value_or(usual)), 1, most);
  };
  hdu.tile_width = side("ZTILE1", hdu.width(), hdu.width());
  hdu.tile_height = side("ZTILE2", 1, hdu.height());
}

Texts plane_bands(const FitsHeader& header, Index planes) {
  for (const std::string key : {"BAND", "FILTER"}) {
    Texts names;
    const Index first = header.own(key + "0") != nullptr ? 0 : 1;
    while (const auto* card = header.own(key + std::to_string(first + std::ssize(names)))) {
      names.push_back(card->text());
    }
    if (std::ssize(names) != planes) {
      names = split_bands(header.own_text(key + "S"), planes);
    }
    if (!names.empty()) {
      return names;
    }
  }
  return {};
}

bool is_spectral(const DescribedHdu& hdu) {
  constexpr std::array kTypes{"wave", "awav", "wavn", "lamb", "freq", "ener",
                              "velo", "vrad", "vopt", "zopt", "felo", "beta"};
  constexpr std::array kUnits{"angstrom", "angstroms", "nm",  "um",  "micron", "microns",
                              "m",        "hz",        "mhz", "ghz", "m/s",    "km/s"};
  for (std::size_t axis = 3; axis <= hdu.axes.size(); ++axis) {
    if (hdu.axes[axis - 1] > 1 &&
        (is_one_of(hdu.header->text(fmt::format("CTYPE{}", axis)).substr(0, 4), kTypes) ||
         is_one_of(hdu.header->text(fmt::format("CUNIT{}", axis)), kUnits))) {
      return true;
    }
  }
  return false;
}

/// That of all the images of a survey's camera, if it has only one.
std::string_view only_band_of(const DescribedHdu& hdu) {
  const auto found = std::ranges::find_if(surveys(), [&](const Survey& survey) {
    return !survey.band.empty() && survey.has_hdu(hdu.file, *hdu.header, hdu.role);
  });
  return found == surveys().end() ? "" : found->band;
}

void describe(DescribedHdu& hdu, const FitsHeader& primary) {
  const FitsHeader& header = *hdu.header;
  hdu.name = header.own_text("EXTNAME");
  hdu.role = role_of(header);
  hdu.band = band_of(header);
  if (hdu.band.empty() && header.parent() == nullptr && &header != &primary) {
    hdu.band = band_of(primary);
  }
  if (hdu.band.empty()) {
    hdu.band = only_band_of(hdu);
  }
  for (const std::string& word : split(lower(hdu.name), " -_.")) {
    hdu.subject += role_of_word(word) == Role::kScience && !is_science_word(word) ? word + ' ' : "";
  }
  hdu.saturation = header.number("SATURATE").value_or(header.number("SATLEVEL").value_or(0));
  hdu.softening = header.number("BSOFTEN").value_or(0);
  hdu.offset = header.number("BOFFSET").value_or(0);
  const std::string unit = lower(header.text("BUNIT"));
  hdu.per_area =
      std::ranges::any_of(std::array{"/sr", "sr-1", "arcsec", "beam"},
                          [&](const char* part) { return unit.find(part) != std::string::npos; });
  if (hdu.role == Role::kScience) {
    hdu.calibration = calibration_of(header);
    if (hdu.per_area && !hdu.calibration.per_area) {
      hdu.calibration.zero_point = NAN;
    }
  }
  if (hdu.planes() > 1) {
    hdu.plane_bands = plane_bands(header, hdu.planes());
    // A compressed cube's cards are often left in the primary header.
    hdu.plane_bands =
        hdu.plane_bands.empty() ? plane_bands(primary, hdu.planes()) : hdu.plane_bands;
    hdu.spectral = hdu.plane_bands.empty() && is_spectral(hdu);
  }
}

/// Moves the science images that fail `test` among the others.
void keep_as_science(FitsContents& contents, auto test) {
  std::vector<DescribedHdu> all = std::exchange(contents.images, {});
  std::ranges::move(std::exchange(contents.others, {}), std::back_inserter(all));
  for (DescribedHdu& hdu : all) {
    (test(hdu) ? contents.images : contents.others).push_back(std::move(hdu));
  }
}

/// The band in an HDU's name, such as HSC-R or IVAR_R, or else in its header; or nothing.
std::string band_label(const DescribedHdu& hdu) {
  const std::string named = plain_band(hdu.name);
  return wavelength_of(named) ? named : plain_band(hdu.band);
}

bool same_band_and_version(const DescribedHdu& one, const DescribedHdu& other) {
  const auto agree = [](const std::string& a, const std::string& b) {
    return a.empty() || b.empty() || a == b;
  };
  return agree(band_label(one), band_label(other)) &&
         agree(one.header->own_text("EXTVER"), other.header->own_text("EXTVER"));
}

/// Whether nothing in their headers says that the weights or the mask are of another image.
bool could_mark(const DescribedHdu& marks, const DescribedHdu& image) {
  return (marks.subject.empty() || marks.subject == image.subject) &&
         marks.width() == image.width() && marks.height() == image.height() &&
         (marks.depths.empty() || marks.depths == image.depths) &&
         same_band_and_version(marks, image);
}

/// Of the images that they could mark, weights or a mask go with the one of their own name or
/// number if they are in another file, and otherwise with the one before them.
bool marks_image(const FitsContents& contents, const DescribedHdu& marks,
                 const DescribedHdu& image) {
  if (!could_mark(marks, image)) {
    return false;
  }
  const auto rival = [&](auto nearer) {
    const auto is_rival = [&](const DescribedHdu& other) {
      return other.role == Role::kScience && other.number != image.number && nearer(other) &&
             could_mark(marks, other);
    };
    // An image that was passed over still has its own.
    return std::ranges::any_of(contents.images, is_rival) ||
           std::ranges::any_of(contents.others, is_rival);
  };
  if (marks.file != image.file) {
    const bool named = !marks.name.empty() && marks.name == image.name;
    return named ? marks.number == image.number ||
                       !rival([&](const auto& other) { return other.name == marks.name; })
                 : !rival([&](const auto& other) {
                     return other.number == marks.number ||
                            (!marks.name.empty() && other.name == marks.name);
                   });
  }
  return marks.role == Role::kMaskBits || !rival([&](const DescribedHdu& other) {
           return other.number < marks.number &&
                  (other.number > image.number || image.number > marks.number);
         });
}

/// One PSF serves all the file's images. Several go with them in order.
std::optional<Plane::Star> psf_for(const FitsContents& contents, const DescribedHdu& image,
                                   Index index) {
  std::map<int, const DescribedHdu*> stars;
  for (const DescribedHdu& hdu : contents.others) {
    if (hdu.role == Role::kOther && hdu.file == image.file && names_psf(hdu.name) &&
        std::max(hdu.width(), hdu.height()) <= kMaxPsfSide && same_band_and_version(hdu, image)) {
      stars[hdu.number] = &hdu;
    }
  }
  std::set<int> peers;
  for (const auto* list : {&contents.images, &contents.others}) {
    for (auto hdu = list->begin(); stars.size() > 1 && hdu != list->end(); ++hdu) {
      if (hdu->role == Role::kScience && same_band_and_version(*hdu, image)) {
        peers.insert(hdu->number);
      }
    }
  }
  const bool in_order = peers.size() == stars.size() && peers.contains(image.number);
  if (stars.size() != 1 && !in_order) {
    return std::nullopt;
  }
  const DescribedHdu& star =
      *std::next(stars.begin(), std::distance(peers.begin(), peers.find(image.number)))->second;
  const auto at = [&](Index plane) {
    return Plane::Star{static_cast<const ImageHdu&>(star), plane, psf_sampling(*star.header)};
  };
  if (star.depths.empty() || star.depths == image.depths) {
    return at(star.depths.empty() ? 0 : index);
  }
  if (star.depths.size() == 1 && image.depths.size() == 2) {  // For each galaxy, or each band.
    if (star.planes() == image.depths.back() || star.planes() == image.planes()) {
      return at(star.planes() == image.planes() ? index % image.planes() : index / image.planes());
    }
  }
  return std::nullopt;
}

}  // namespace

FitsContents list_contents(const FitsFile& file) {
  FitsContents contents;
  std::shared_ptr<const FitsHeader> primary;
  for (int number = 0; const std::optional<int> type = file.move_to(number); ++number) {
    file.require_whole();
    if (type != IMAGE_HDU) {
      contents.tables.push_back(number);
      continue;
    }
    DescribedHdu hdu{{file.name(), number, 0, std::vector<long>(kMaxAxes)},
                     std::make_shared<const FitsHeader>(file, primary)};
    primary = primary ? primary : hdu.header;
    int rank = 0;
    file.call(fits_get_img_param, kMaxAxes, &hdu.bitpix, &rank, hdu.axes.data());
    hdu.axes.resize(std::clamp(rank, 0, kMaxAxes));
    if (rank >= 2 && rank <= kMaxAxes && hdu.width() > 1 && hdu.height() > 1 &&
        std::ranges::min(hdu.axes) > 0) {
      std::copy_if(hdu.axes.begin() + 2, hdu.axes.end(), std::back_inserter(hdu.depths),
                   [](long length) { return length > 1; });
      require_within_limits(file.name(), hdu.depths.empty() ? 1 : std::ranges::max(hdu.depths),
                            std::max(hdu.width(), hdu.height()));
      find_tiles(hdu);
      describe(hdu, *primary);
      (hdu.role == Role::kScience ? contents.images : contents.others).push_back(std::move(hdu));
    }
  }
  contents.named_by_band = std::ranges::all_of(contents.images, [](const DescribedHdu& hdu) {
    return wavelength_of(plain_band(hdu.name)) && only_band_of(hdu).empty();
  });
  return contents;
}

FitsContents find_science(const FitsFile& file, const ImageFile& known,
                          const ReadOptions& options) {
  FitsContents contents = list_contents(file);
  const auto is_sci = [](const DescribedHdu& hdu) { return lower(hdu.name) == "sci"; };
  if (contents.images.empty() && contents.others.empty()) {
    bad_file(file.name(), "holds no image");
  }
  std::set<std::string> subjects;
  std::ranges::transform(contents.images, std::inserter(subjects, subjects.end()),
                         &DescribedHdu::subject);
  if (!options.hdu.empty()) {
    keep_as_science(contents, [&](const DescribedHdu& hdu) {
      return std::to_string(hdu.number) == options.hdu || lower(hdu.name) == lower(options.hdu);
    });
  } else if (std::ranges::any_of(contents.images, is_sci)) {
    keep_as_science(contents, is_sci);
  }
  if (contents.images.empty()) {
    bad_file(file.name(), "{}",
             options.hdu.empty()
                 ? "holds only weights, errors or a mask; `hdu` reads one as a galaxy"
                 : "has no image in HDU " + options.hdu);
  }
  for (DescribedHdu& hdu : contents.images) {
    hdu.band = hdu.band.empty() ? known.band : hdu.band;
  }
  for (const ImageFile::Sidecar& sidecar : known.sidecars) {
    const std::string fault = fault_of([&] {
      FitsContents beside = list_contents(FitsFile::open(sidecar.path));
      for (DescribedHdu& hdu : beside.images) {
        hdu.role = sidecar.role;
      }
      std::ranges::move(beside.images, std::back_inserter(contents.others));
      std::ranges::move(beside.others, std::back_inserter(contents.others));
    });
    if (!fault.empty()) {
      bad_file(file.name(), "its bad pixels are unknown: {}: {}", sidecar.path.string(), fault);
    }
  }
  for (DescribedHdu& hdu : contents.others) {
    hdu.subject = subjects.contains(hdu.subject) ? hdu.subject : "";
  }
  return contents;
}

Plane plane_of(const FitsContents& contents, const DescribedHdu& image, Index index) {
  Plane plane{static_cast<const ImageHdu&>(image), index,
              image.plane_bands.empty() ? image.band : image.plane_bands[index % image.planes()]};
  for (const DescribedHdu& marks : contents.others) {
    const Texts words = split(lower(marks.name), " -_.");
    const auto has = [&](const auto& wanted) {
      return std::ranges::find_first_of(words, wanted) != words.end();
    };
    // JWST's VAR_POISSON and its like are only parts of the noise.
    const bool squared =
        has(std::array{"var", "variance"}) && !has(std::array{"poisson", "rnoise", "flat"});
    if (marks.role == Role::kOther && !plane.noise &&
        (squared || has(std::array{"err", "error", "sigma", "rms"})) &&
        marks_image(contents, marks, image)) {
      plane.noise = {static_cast<const ImageHdu&>(marks), marks.depths.empty() ? 0 : index,
                     squared};
    }
    if (marks_bad_pixels(marks.role) && marks_image(contents, marks, image)) {
      plane.marks.push_back({static_cast<const ImageHdu&>(marks), marks.depths.empty() ? 0 : index,
                             BadPixelRule::of(marks.role, marks.file, *marks.header, plane.band)});
    }
  }
  plane.psf = psf_for(contents, image, index);
  return plane;
}

}  // namespace vqmorph::io
