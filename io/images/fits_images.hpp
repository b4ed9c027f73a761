// Finding a FITS file's science images, and the weights and masks that go with each.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/flags.hpp"
#include "io/formats/fits_file.hpp"
#include "io/images/bad_pixels.hpp"
#include "io/images/calibration.hpp"
#include "io/images/image_file.hpp"
#include "io/images/sources.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// Where an image is, and all that reading its pixels needs.
struct ImageHdu {
  std::string file;
  int number = 0;
  int bitpix = 0;
  std::vector<long> axes{};  ///< x first.
  /// The lengths of the axes after x and y that are longer than 1.
  std::vector<Index> depths{};
  double saturation = 0;  ///< 0 if unknown.
  double softening = 0;   ///< These two of Pan-STARRS's asinh scaling, if it has that.
  double offset = 0;
  bool per_area = false;  ///< Its unit is a surface brightness.
  Index tile_width = 0;   ///< These two are 0 unless it is compressed in tiles, as by fpack.
  Index tile_height = 0;
  Calibration calibration{};

  /// Eight bits cannot span a galaxy's range of flux, so they hold a picture of it.
  [[nodiscard]] Flags flags() const { return bitpix == BYTE_IMG ? kNotLinear : 0; }
  [[nodiscard]] Index width() const { return axes[0]; }
  [[nodiscard]] Index height() const { return axes[1]; }
  [[nodiscard]] Index planes() const { return depths.empty() ? 1 : depths.front(); }
};

/// An image, with what its header says.
struct DescribedHdu : ImageHdu {
  std::shared_ptr<const FitsHeader> header{};
  std::string name{};
  std::string band{};  ///< Its own, or else the primary header's, or else that of its file's name.
  Role role = Role::kScience;
  Texts plane_bands{};    ///< If the header names the band of every plane.
  bool spectral = false;  ///< It has planes along an axis of wavelength, frequency or velocity.
  /// Its name without the words for roles, such as DET11 of DET11.DQ. Weights and masks have it
  /// only if a science image has the same.
  std::string subject{};
};

struct FitsContents {
  std::vector<DescribedHdu> images;  ///< The science images.
  std::vector<DescribedHdu> others;  ///< Weights, masks, errors and so on.
  std::vector<int> tables;
  /// Every science image is named after its band. Beside quadrants E and F, G is no band.
  bool named_by_band = false;
};

FitsContents list_contents(const FitsFile& file);

/// The same with at least one science image, or a BadFile. The others include those of the files
/// that lie beside it.
FitsContents find_science(const FitsFile& file, const ImageFile& known, const ReadOptions& options);

/// One band of an image, with where its bad pixels are marked, its noise and its PSF.
struct Plane {
  struct Marks {
    ImageHdu hdu;
    Index index = 0;
    BadPixelRule rule{};
  };

  struct Noise {
    ImageHdu hdu;
    Index index = 0;
    bool squared = false;  ///< It holds variances, and not errors.
  };
  struct Star {
    ImageHdu hdu;
    Index index = 0;
    double sampling = 1;
  };

  ImageHdu hdu;
  Index index = 0;  ///< Counted through all the axes after x and y.
  std::string band{};
  std::vector<Marks> marks{};
  std::optional<Noise> noise{};  ///< Failing this, the noise is that of any weights.
  std::optional<Star> psf{};
};

/// `image` is one of the science images of `contents`.
Plane plane_of(const FitsContents& contents, const DescribedHdu& image, Index index);

}  // namespace vqmorph::io
