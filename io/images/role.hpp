#pragma once

#include <cstdint>

namespace vqmorph::io {

/// What an image holds.
enum class Role : std::uint8_t {
  kScience,
  kWeight,    ///< A pixel of no weight is bad.
  kMask,      ///< Some bits may mark sources, and not faults.
  kQuality,   ///< Its bits are faults, though a survey may call some harmless.
  kMaskBits,  ///< One mask for all the bands.
  kOther      ///< Errors, a PSF or the like, which mark no pixel as bad.
};

inline bool marks_bad_pixels(Role role) { return role != Role::kScience && role != Role::kOther; }

}  // namespace vqmorph::io
