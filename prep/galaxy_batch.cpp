#include "prep/galaxy_batch.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "kernels/cpu/backend.hpp"

namespace vqmorph {
namespace {

/// The kernels number an image's pixels in 32 bits.
constexpr Index kMaxSide = 16384;

Backend& cpu_backend() {
  static const std::unique_ptr<Backend> kBackend = make_cpu_backend();  // It has no state.
  return *kBackend;
}

}  // namespace

GalaxyBatch::GalaxyBatch() : GalaxyBatch(cpu_backend()) {}

ImageBatch GalaxyBatch::send(std::span<const Entry> entries) {
  ImageBatch batch;
  images_.resize(std::ssize(entries));
  Index size = 0;
  for (std::size_t i = 0; const Entry& entry : entries) {
    const Image& image = *entry.image;
    batch.longest = std::max({batch.longest, image.height, image.width});
    batch.widest = std::max(batch.widest, std::min(image.height, image.width));
    images_.host()[i++] = {size,
                           static_cast<std::int32_t>(image.height),
                           static_cast<std::int32_t>(image.width),
                           entry.sky_removed,
                           entry.border_sky,
                           entry.seeing};
    size += std::ssize(image.pixels) * (1 + std::ssize(entry.other_bands));
  }
  if (batch.longest > kMaxSide) {
    fail("an image has a side of {} pixels, and the most is {}", batch.longest, kMaxSide);
  }
  pixels_.resize(size);
  parallel_for(std::ssize(entries), [&](Index i) {
    auto next = std::ranges::copy(entries[i].image->pixels,
                                  pixels_.host().begin() + images_.host()[i].offset)
                    .out;
    for (const Image& band : entries[i].other_bands) {
      next = std::ranges::copy(band.pixels, next).out;
    }
  });
  images_.send();
  pixels_.send();
  batch.pixels = pixels_.device();
  batch.images = images_.device();
  return batch;
}

std::span<const Findings> GalaxyBatch::standardise(std::span<const Entry> entries, StampStyle style,
                                                   StampShape shape) {
  stamps_.resize(std::ssize(entries) * shape.count());
  findings_.resize(std::ssize(entries));
  backend_->plan(Standardise{send(entries), style, shape.side, shape.bands, stamps_.device(),
                             findings_.device()})();
  stamps_.fetch();
  findings_.fetch();
  backend_->synchronize();
  return findings_.host();
}

std::span<const Structure> GalaxyBatch::measure(std::span<const Entry> entries) {
  structures_.resize(std::ssize(entries));
  backend_->plan(Measure{send(entries), structures_.device()})();
  structures_.fetch();
  backend_->synchronize();
  return structures_.host();
}

}  // namespace vqmorph
