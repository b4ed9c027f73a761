#include "measure/structure.hpp"

#include "base/parallel.hpp"
#include "measure/psf.hpp"
#include "measure/units.hpp"
#include "prep/filters.hpp"

namespace vqmorph {
namespace {

/// Each pixel's inverse variance, over that of the quieter part of the sky. Surveys' weights differ
/// in their units, so the noise's level is measured and only its pattern is taken from them.
Image worth_of(const MeasureJob& job) {
  const Image& variance = job.options.imaging.variance;
  if (variance.pixels.empty()) {
    return {};
  }
  Image worth =
      job.options.scale == 1 ? variance : resized(variance, job.image->height, job.image->width);
  std::vector<float> some;
  for (std::size_t i = 0; i < worth.pixels.size(); i += 1 + worth.pixels.size() / 499) {
    if (worth.pixels[i] > 0 && std::isfinite(worth.pixels[i])) {
      some.push_back(worth.pixels[i]);
    }
  }
  if (some.empty()) {
    return {};
  }
  const auto usual = some.begin() + std::ssize(some) / 3;
  std::ranges::nth_element(some, usual);
  for (float& pixel : worth.pixels) {
    pixel = pixel > 0 ? std::min(*usual / pixel, 1e4F) : 0;
  }
  return worth;
}

/// Whether most pixels have one least value, and all the rest are well above it. The outskirts of
/// the galaxy are then lost.
bool is_clipped(const Image& image) {
  float least = INFINITY;
  float most = -INFINITY;
  for (const float pixel : image.pixels) {
    least = pixel < least ? pixel : least;
    most = pixel > most ? pixel : most;
  }
  const float near = least + 1e-3F * (most - least);
  const auto flat = std::ranges::count(image.pixels, least);
  return 3 * flat > std::ssize(image.pixels) &&
         std::ranges::count_if(image.pixels, [=](float pixel) { return pixel <= near; }) == flat;
}

}  // namespace

std::vector<Structure> measure_structures(GalaxyBatch& batch, std::span<const MeasureJob> jobs,
                                          bool bulge_disc) {
  std::vector<Image> worths(jobs.size());
  std::vector<std::uint8_t> clipped(jobs.size());
  parallel_for(std::ssize(jobs), [&](Index i) {
    worths[i] = worth_of(jobs[i]);
    clipped[i] = !jobs[i].options.sky_removed && is_clipped(*jobs[i].image) ? 1 : 0;
  });
  std::vector<GalaxyBatch::Entry> entries;
  for (Index i = 0; const auto& [image, psf, options, slot, model] : jobs) {
    entries.push_back({image,
                       options.sky_removed,
                       {},
                       options.sky.value_or(Sky{0, NAN}),
                       in_larger_pixels(psf, options.scale),
                       slot,
                       worths[i].pixels});
    ++i;
  }
  std::vector<Structure> structures;
  for (Structure s : batch.measure(entries, bulge_disc)) {
    const MeasureJob& job = jobs[structures.size()];
    s.reliable = s.reliable && clipped[structures.size()] == 0;
    for (const Quantity& quantity : kQuantities) {
      if (!std::isfinite(s.*quantity.value)) {
        s.*quantity.value = NAN;
        s.reliable = false;
      }
    }
    if (job.model != nullptr) {
      *job.model =
          cpu::sersic_image(s, entries[structures.size()].psf, job.image->height, job.image->width);
    }
    calibrate(s, job.options.imaging, job.options.scale, job.options.flux_unit);
    structures.push_back(s);
  }
  return structures;
}

Structure measure_structure(const Image& image, const MeasureOptions& options, bool bulge_disc) {
  valid_box(image);
  thread_local GalaxyBatch batch;
  return measure_structures(batch, std::array{MeasureJob{&image, psf_of(options.imaging), options}},
                            bulge_disc)
      .front();
}

}  // namespace vqmorph
