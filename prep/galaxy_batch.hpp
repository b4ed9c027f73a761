#pragma once

#include <span>

#include "base/image.hpp"
#include "base/stamp_shape.hpp"
#include "kernels/staged.hpp"

namespace vqmorph {

/// Takes images to a back end for Standardise and Measure, and brings back what they find. It keeps
/// its memory from one call to the next, and a call's results last until then.
class GalaxyBatch {
 public:
  /// As in BatchedImage.
  struct Entry {
    const Image* image;
    bool sky_removed = false;
    std::span<const Image> other_bands{};
    Sky border_sky{0, NAN};
    double seeing = 0;
  };

  /// On the CPU.
  GalaxyBatch();
  explicit GalaxyBatch(Backend& backend) : backend_(&backend) {}

  /// A side of 0 makes no stamps.
  std::span<const Findings> standardise(std::span<const Entry> entries, StampStyle style,
                                        StampShape shape);
  /// Of those entries, one after another.
  [[nodiscard]] std::span<const float> stamps() const { return stamps_.host(); }

  std::span<const Structure> measure(std::span<const Entry> entries);

 private:
  ImageBatch send(std::span<const Entry> entries);

  Backend* backend_;
  Staged<float> pixels_{*backend_};
  Staged<BatchedImage> images_{*backend_};
  Staged<float> stamps_{*backend_};
  Staged<Findings> findings_{*backend_};
  Staged<Structure> structures_{*backend_};
};

}  // namespace vqmorph
