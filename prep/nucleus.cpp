#include "prep/nucleus.hpp"

#include <algorithm>

#include "prep/background.hpp"

namespace vqmorph {
namespace {

/// The brightest pixel within `reach` of the field's centre.
Pixel brightest(const Image& smooth, double reach) {
  const InscribedCircle field(smooth);
  Pixel best{smooth.height / 2, smooth.width / 2};
  for (Index y = 0; y < smooth.height; ++y) {
    for (Index x = 0; x < smooth.width; ++x) {
      if (smooth.at(y, x) > smooth.at(best.y, best.x) && field.distance(y, x) < reach) {
        best = {y, x};
      }
    }
  }
  return best;
}

/// The peak that a pixel slopes up to.
Pixel climb(const Image& smooth, Pixel at) {
  for (Pixel from{-1, -1}; from.y != at.y || from.x != at.x;) {
    from = at;
    for (Index y = from.y - 1; y <= from.y + 1; ++y) {
      for (Index x = from.x - 1; x <= from.x + 1; ++x) {
        if (smooth.contains(y, x) && smooth.at(y, x) > smooth.at(at.y, at.x)) {
          at = {y, x};
        }
      }
    }
  }
  return at;
}

}  // namespace

Nucleus find_nucleus(const Image& smooth) {
  // A slope that leads to a peak nearby is a galaxy that is off centre; to one far off, a
  // neighbour.
  const InscribedCircle field(smooth);
  const double reach = std::clamp(field.radius / 6, 2.0, 8.0);
  const Pixel central = brightest(smooth, reach);
  const Pixel summit = climb(smooth, central);
  const double offset = field.distance(summit.y, summit.x);
  const bool off_centre = offset >= reach && offset < field.radius / 3;
  return {off_centre ? summit : central, off_centre};
}

}  // namespace vqmorph
