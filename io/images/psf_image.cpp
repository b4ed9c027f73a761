#include "io/images/psf_image.hpp"

#include <array>
#include <numeric>

#include "io/text.hpp"

namespace vqmorph::io {

bool names_psf(const std::string& name) {
  const std::vector<std::string> words = split(lower(name), " -_./");
  const auto has = [&](const auto& wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  return has(std::array{"psf", "psfs"}) &&
         !has(std::array{"fwhm", "size", "sigma", "depth", "mag", "flux", "var", "err", "mask"});
}

double psf_sampling(const FitsHeader& header) {
  const double side = header.number("PSF_SAMP").value_or(1 / header.number("OVERSAMP").value_or(1));
  return side > 0.01 && side < 100 ? side : 1;
}

std::shared_ptr<const PsfImage> as_psf(Image image, double sampling, double doubt) {
  constexpr double kMostInWings = 0.3;
  std::ranges::replace_if(image.pixels, [](float pixel) { return !std::isfinite(pixel); }, 0);
  if (image.pixels.empty()) {
    return nullptr;
  }
  const auto total = [&] { return std::reduce(image.pixels.begin(), image.pixels.end(), 0.0); };
  std::array corners{image.at(0, 0), image.at(0, image.width - 1), image.at(image.height - 1, 0),
                     image.pixels.back()};
  std::ranges::sort(corners);
  const double level = (double{corners[1]} + corners[2]) / 2;
  const double pedestal =
      level * static_cast<double>(image.pixels.size()) > kMostInWings * total() ? level : 0;
  const double peak = std::ranges::max(image.pixels) - pedestal;
  for (float& pixel : image.pixels) {
    pixel = static_cast<float>((pixel - pedestal) / peak);
  }
  return peak > 0 && total() > 0.99
             ? std::make_shared<const PsfImage>(PsfImage{std::move(image), sampling, doubt})
             : nullptr;
}

}  // namespace vqmorph::io
