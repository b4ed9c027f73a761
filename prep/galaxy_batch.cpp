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

ImageBatch GalaxyBatch::send(std::span<const Entry> entries, std::span<const float*> pixels,
                             Staged<float>& through, bool to_own_slots) {
  ImageBatch batch;
  std::vector<std::pair<std::size_t, Index>> offsets;
  std::vector<Index> worths;  // Their offsets.
  Index size = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Image& image = *entries[i].image;
    batch.longest = std::max({batch.longest, image.height, image.width});
    batch.widest = std::max(batch.widest, std::min(image.height, image.width));
    if (backend_->shares_memory() && entries[i].other_bands.empty()) {
      pixels[i] = image.pixels.data();
    } else if (pixels[i] == nullptr) {
      offsets.emplace_back(i, size);
      size += std::ssize(image.pixels) * (1 + std::ssize(entries[i].other_bands));
    }
    worths.push_back(size);
    size += std::ssize(entries[i].worth);
  }
  if (batch.longest > kMaxSide) {
    fail("an image has a side of {} pixels, and the most is {}", batch.longest, kMaxSide);
  }
  through.resize(size);
  parallel_for(std::ssize(offsets), [&, host = through.host()](Index k) {
    const auto [i, offset] = offsets[k];
    auto next = std::ranges::copy(entries[i].image->pixels, host.begin() + offset).out;
    for (const Image& band : entries[i].other_bands) {
      next = std::ranges::copy(band.pixels, next).out;
    }
    pixels[i] = through.device().data + offset;
  });
  for (std::size_t i = 0; i < entries.size(); ++i) {
    std::ranges::copy(entries[i].worth, through.host().begin() + worths[i]);
  }
  through.send();
  images_.resize(std::ssize(entries));
  for (Index i = 0; BatchedImage& image : images_.host()) {
    const Entry& entry = entries[i];
    image = {pixels[i],
             static_cast<std::int32_t>(entry.image->height),
             static_cast<std::int32_t>(entry.image->width),
             entry.sky_removed,
             entry.border_sky,
             entry.psf,
             entry.worth.empty() ? nullptr : through.device().data + worths[i],
             static_cast<std::int32_t>(to_own_slots ? entry.slot : i)};
    ++i;
  }
  images_.send();
  batch.images = images_.device();
  return batch;
}

std::span<const Findings> GalaxyBatch::standardise(std::span<const Entry> entries, StampStyle style,
                                                   StampShape shape) {
  stamps_.resize(std::ssize(entries) * shape.count());
  findings_.resize(std::ssize(entries));
  sent_.resize(entries.size());
  rounds_ = 0;
  latest_ = {{}, style, shape.side, shape.bands, stamps_.device(), findings_.device()};
  return standardise(entries, false);
}

std::span<const Findings> GalaxyBatch::standardise_again(std::span<const Entry> entries) {
  return standardise(entries, true);
}

std::span<const Findings> GalaxyBatch::standardise(std::span<const Entry> entries,
                                                   bool to_own_slots) {
  if (rounds_ == uploads_.size()) {
    uploads_.emplace_back(*backend_);
  }
  std::vector<const float*> pixels(entries.size());
  static_cast<ImageBatch&>(latest_) = send(entries, pixels, uploads_[rounds_++], to_own_slots);
  for (std::size_t i = 0; const BatchedImage& image : images_.host()) {
    sent_[image.slot] = pixels[i++];
  }
  fetched_ = false;
  backend_->plan(latest_)();
  findings_.fetch();
  backend_->synchronize();
  return findings_.host();
}

std::span<const float> GalaxyBatch::stamps() {
  if (!std::exchange(fetched_, true)) {
    stamps_.fetch();
    backend_->synchronize();
  }
  return stamps_.host();
}

std::span<const Structure> GalaxyBatch::measure(std::span<const Entry> entries, bool bulge_disc) {
  if (!profiles_.device()) {
    profiles_.resize(1);
    profiles_.host().front() = galaxy::sersic_table();
    profiles_.send();
  }
  std::vector<const float*> pixels(entries.size());
  std::ranges::transform(entries, pixels.begin(), [&](const Entry& entry) {
    return entry.slot == kNoSlot ? nullptr : sent_[entry.slot];
  });
  structures_.resize(std::ssize(entries));
  backend_->plan(Measure{send(entries, pixels, only_measured_, false), structures_.device(),
                         profiles_.device(), bulge_disc})();
  structures_.fetch();
  backend_->synchronize();
  return structures_.host();
}

void GalaxyBatch::rest() {
  backend_->rest();
  std::ranges::for_each(uploads_, &Staged<float>::trim);
  only_measured_.trim();
  stamps_.trim();
}

}  // namespace vqmorph
