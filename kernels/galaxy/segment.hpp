// The pixels that belong to a galaxy, and the ellipse of their light.
#pragma once

#include "kernels/galaxy/aperture.hpp"
#include "kernels/galaxy/moments.hpp"

namespace vqmorph::galaxy {

struct Segment {
  Plane inside;  ///< 1 or 0. It is set only within the bounds.
  Rect bounds;
};

/// The pixels above `level` that are joined to this one, which is always among them. Each pixel is
/// a bit, so the flood spreads a word at a time. It sweeps down and up until nothing changes.
VQ_STAGE Segment connected_component(auto team, Scratch& kept, Plane image, Pixel start,
                                     double level) {
  using Word = std::uint32_t;
  constexpr int kBits = 32;
  const Plane inside = kept.like(team, image);
  Scratch scratch = kept;
  const int across = (image.width + kBits - 1) / kBits;
  const int pitch = across + 1;
  const int count = image.height * pitch;
  Word* open = scratch.take<Word>(count);
  Word* wet = scratch.take<Word>(count + 2 * (pitch + 1)) + pitch + 1;
  for_each(team, count + 2 * (pitch + 1), [=](int i) { wet[i - pitch - 1] = 0; });
  for (Walk at(pitch, team.lane(), team.lanes()); at.row < image.height; at.advance()) {
    Word bits = 0;
    VQ_VECTOR_LOOP for (int i = 0; i < kBits; ++i) {
      const int x = at.column * kBits + i;
      bits |= kept_if(all(x<image.width, image(at.row, x)> static_cast<float>(level)),
                      Word{1} << static_cast<Word>(i));
    }
    open[at.row * pitch + at.column] = bits;
  }
  once(team, [=] {
    wet[start.y * pitch + start.x / kBits] = Word{1} << static_cast<Word>(start.x % kBits);
  });

  // A lane may read a word that another is filling. What it misses, the next sweep finds.
  const auto spread = [=](int word) {
    const Word dry = open[word] & ~wet[word];
    if (dry == 0) {
      return 0;
    }
    const auto column = [=](int at) { return wet[at - pitch] | wet[at] | wet[at + pitch]; };
    const Word near = column(word);
    Word fresh = dry & (near | near << 1U | near >> 1U | column(word - 1) >> Word{kBits - 1} |
                        column(word + 1) << Word{kBits - 1});
    if (fresh == 0) {
      return 0;
    }
    Word up = dry;
    Word down = dry;
    VQ_UNROLL for (Word distance = 1; distance < kBits; distance *= 2) {
      fresh |= (fresh << distance & up) | (fresh >> distance & down);
      up &= up << distance;
      down &= down >> distance;
    }
    wet[word] |= fresh;
    return 1;
  };
  const Range own = share_of(team, count);
  for (int changed = 1; changed != 0; changed = team.most(changed)) {
    changed = 0;
    for (auto word = static_cast<int>(own.first); word < own.last; ++word) {
      changed |= spread(word);
    }
    for (auto word = static_cast<int>(own.last) - 1; word >= own.first; --word) {
      changed |= spread(word);
    }
    team.sync();
  }

  Rect bounds{start.y, start.x, start.y, start.x};
  for (Walk at(across, team.lane(), team.lanes()); at.row < image.height; at.advance()) {
    if (wet[at.row * pitch + at.column] != 0) {
      bounds = {std::min(bounds.top, at.row), std::min(bounds.left, at.column * kBits),
                std::max(bounds.bottom, at.row + 1),
                std::max(bounds.right, (at.column + 1) * kBits)};
    }
  }
  bounds = {-team.most(-bounds.top), -team.most(-bounds.left), team.most(bounds.bottom),
            team.most(bounds.right)};
  bounds.right = std::min(bounds.right, whole_vectors(image.width));
  for (Walk at(bounds.width() / kOverrun, team.lane(), team.lanes()); at.row < bounds.height();
       at.advance()) {
    const int y = bounds.top + at.row;
    const int x = bounds.left + at.column * kOverrun;
    const Word bits = wet[y * pitch + x / kBits] >> static_cast<Word>(x % kBits);
    VQ_VECTOR_LOOP for (int i = 0; i < kOverrun; ++i) {
      inside(y, x + i) = kept_if((bits >> static_cast<Word>(i) & 1U) != 0, 1.F);
    }
  }
  team.sync();
  return {inside, bounds};
}

/// The ellipse of the first and second moments of the positive light in a segment of `origin`.
VQ_STAGE Ellipse moments_of(auto team, Plane light, Segment segment, Pixel origin) {
  using Real = decltype(team)::Real;
  constexpr double kPixelVariance = 1.0 / 12;
  const auto sums = team.sum(segment.bounds, [=](int y, int x) {
    const Real value = segment.inside(y, x) * (light(y, x) > 1e-30F ? light(y, x) : 1e-30F);
    const auto dx = static_cast<Real>(x - origin.x);
    const auto dy = static_cast<Real>(y - origin.y);
    return std::array{value,           value * dx,      value * dy,
                      value * dx * dx, value * dx * dy, value * dy * dy};
  });
  const double total = sums[0];
  const double x = sums[1] / total;
  const double y = sums[2] / total;
  const double xx = sums[3] / total - x * x + kPixelVariance;
  const double xy = sums[4] / total - x * y;
  const double yy = sums[5] / total - y * y + kPixelVariance;
  const double gap = hypot((xx - yy) / 2, xy);
  return {origin.x + x, origin.y + y, sqrt(((xx + yy) / 2 - gap) / ((xx + yy) / 2 + gap)),
          angle_of(xx, xy, yy)};
}

}  // namespace vqmorph::galaxy
