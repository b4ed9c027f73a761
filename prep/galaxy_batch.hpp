#pragma once

#include <span>

#include "base/image.hpp"
#include "base/stamp_shape.hpp"
#include "kernels/staged.hpp"

namespace vqmorph {

/// Takes images to a back end for Standardise and Measure, and brings back what they find. An image
/// is sent once for both, and its stamp stays there unless it is asked for. It keeps its memory
/// from one call to the next, and a call's results last until then.
class GalaxyBatch {
 public:
  static constexpr Index kNoSlot = -1;

  /// As in BatchedImage.
  struct Entry {
    const Image* image;
    bool sky_removed = false;
    std::span<const Image> other_bands{};
    Sky border_sky{0, NAN};
    Psf psf{};
    /// If it has been standardised, its place among the entries of that call.
    Index slot = kNoSlot;
    std::span<const float> worth{};
  };

  /// On the CPU.
  GalaxyBatch();
  explicit GalaxyBatch(Backend& backend) : backend_(&backend) {}

  [[nodiscard]] Backend& backend() const { return *backend_; }

  /// A side of 0 makes no stamps.
  std::span<const Findings> standardise(std::span<const Entry> entries, StampStyle style,
                                        StampShape shape);
  /// Gives some of those slots other images. The findings are of all slots.
  std::span<const Findings> standardise_again(std::span<const Entry> entries);
  /// Of all slots, one after another.
  [[nodiscard]] View<const float> resident_stamps() const { return stamps_.device(); }
  /// The same on the host, which are fetched at the first call.
  [[nodiscard]] std::span<const float> stamps();

  /// An entry that has a slot must hold the image that was last standardised in it.
  std::span<const Structure> measure(std::span<const Entry> entries, bool bulge_disc = false);

  /// Before a pause, gives back what a large batch took. No result or slot outlasts it.
  void rest();

 private:
  /// Sends the images that `pixels` has no place for, and then the list of all.
  ImageBatch send(std::span<const Entry> entries, std::span<const float*> pixels,
                  Staged<float>& through, bool to_own_slots);
  std::span<const Findings> standardise(std::span<const Entry> entries, bool to_own_slots);

  Backend* backend_;
  Standardise latest_{};
  bool fetched_ = false;
  std::vector<const float*> sent_;      ///< Each slot's pixels, on the back end.
  std::vector<Staged<float>> uploads_;  ///< One for each time that those were standardised.
  std::size_t rounds_ = 0;
  Staged<float> only_measured_{*backend_};
  Staged<BatchedImage> images_{*backend_};
  Staged<float> stamps_{*backend_};
  Staged<Findings> findings_{*backend_};
  Staged<Structure> structures_{*backend_};
  Staged<galaxy::SersicTable> profiles_{*backend_};
};

}  // namespace vqmorph
