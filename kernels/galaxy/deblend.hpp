// Finding a galaxy's nucleus, and taking out its neighbours.
#pragma once

#include "kernels/galaxy/lists.hpp"

namespace vqmorph::galaxy {

/// The brightest point of the galaxy that an image is centred on.
struct Nucleus : Pixel {
  bool off_centre = false;
};

/// `smooth` is the image less its sky, blurred.
VQ_HOST_DEVICE inline Nucleus find_nucleus(Plane smooth) {
  const InscribedCircle field(smooth.height, smooth.width);
  const double reach = bounded(field.radius / 6, 2.0, 8.0);
  const auto brightest = [=](Pixel middle, int half_side, auto allowed) {
    Pixel best = middle;
    for (int y = middle.y - half_side; y <= middle.y + half_side; ++y) {
      for (int x = middle.x - half_side; x <= middle.x + half_side; ++x) {
        if (smooth.contains(y, x) && smooth(y, x) > smooth(best.y, best.x) && allowed(y, x)) {
          best = {y, x};
        }
      }
    }
    return best;
  };
  const Pixel central = brightest({smooth.height / 2, smooth.width / 2}, 9,
                                  [=](int y, int x) { return field.distance(y, x) < reach; });
  Pixel summit = central;
  for (Pixel from{-1, -1}; from.y != summit.y || from.x != summit.x;) {
    from = summit;
    summit = brightest(from, 1, [](int /*y*/, int /*x*/) { return true; });
  }
  // A slope that leads to a peak nearby is a galaxy that is off centre; to one far off, a
  // neighbour.
  const double offset = field.distance(summit.y, summit.x);
  const bool off_centre = offset >= reach && offset < field.radius / 3;
  return {off_centre ? summit : central, off_centre};
}

/// A peak at the very centre is the galaxy, if the brightest point near it is a neighbour's: one
/// that is over `ratio` times the lowest point between them, plus the noise.
VQ_HOST_DEVICE inline Pixel centred_peak(Plane smooth, Pixel brightest, double noise,
                                         double ratio) {
  constexpr int kSteps = 16;
  Pixel own{smooth.height / 2, smooth.width / 2};
  const Pixel middle = own;
  for (int i = 0; i < 25; ++i) {
    const Pixel other{middle.y - 2 + i / 5, middle.x - 2 + i % 5};
    own = smooth.contains(other.y, other.x) && smooth(other.y, other.x) > smooth(own.y, own.x)
              ? other
              : own;
  }
  float saddle = smooth(own.y, own.x);
  for (int step = 1; step < kSteps; ++step) {
    const auto between = [=](int from, int to) {
      return (from * (kSteps - step) + to * step + kSteps / 2) / kSteps;
    };
    saddle = fminf(saddle, smooth(between(own.y, brightest.y), between(own.x, brightest.x)));
  }
  const bool apart = smooth(own.y, own.x) > 1.1 * fmaxf(saddle, 0) + noise &&
                     smooth(brightest.y, brightest.x) > ratio * saddle + noise;
  return apart ? own : brightest;
}

/// A watershed. Lower a level through the image: each peak starts a component, and where two meet,
/// the one without the galaxy or with the lower peak ends. It is a neighbour if it then stands out
/// from the saddle. Components can meet only at a pixel whose higher neighbours do not all touch
/// each other, so only those are sorted and taken in turn.
struct Watershed {
  /// In units of the noise. The level stops here, or the sky would be a thousand components.
  static constexpr double kFloor = 0.5;
  /// Of a note. Its lower bits are the neighbours that a saddle may join.
  static constexpr Key kPeak = 1U << 8U;
  static constexpr Key kForeign = 1U << 9U;  ///< A peak that ended as a neighbour.

  Plane smooth;
  int centre = 0;  ///< The nucleus's offset.
  double noise = 0;
  double ratio = 0;
  PlaneOf<Key> level{};   ///< 0 under the floor.
  PlaneOf<int> uphill{};  ///< The step to the highest neighbour, or 0 if none is higher.
  /// These two are set only where they are needed. For a peak, its parent is the peak that ended
  /// its component, or itself. For a saddle's neighbour, it is the peak that it slopes up to.
  int* parents = nullptr;
  Key* notes = nullptr;

  /// To each of the eight neighbours, row by row.
  [[nodiscard]] VQ_HOST_DEVICE static Pixel direction(int neighbour) {
    const int cell = neighbour < 4 ? neighbour : neighbour + 1;
    return {cell / 3 - 1, cell % 3 - 1};
  }

  [[nodiscard]] VQ_HOST_DEVICE int step(int neighbour) const {
    return direction(neighbour).y * smooth.pitch + direction(neighbour).x;
  }

  /// Calls visit(offset) for each neighbour that a saddle's note names.
  VQ_HOST_DEVICE void for_named(int pixel, Key note, auto visit) const {
    for (Key left = note & 0xffU; left != 0; left &= left - 1) {
      // The place of the lowest bit is its exponent as a float.
      const auto lowest = static_cast<float>(left & (0 - left));
      visit(pixel + step((std::bit_cast<int>(lowest) >> 23) - 127));
    }
  }

  [[nodiscard]] VQ_HOST_DEVICE int peak_above(int pixel) const {
    do {  // Several steps at a time, since a wrong guess at the loop's end costs more than they do.
      VQ_UNROLL for (int i = 0; i < 4; ++i) { pixel += uphill.data[pixel]; }
    } while (uphill.data[pixel] != 0);
    return pixel;
  }

  [[nodiscard]] VQ_HOST_DEVICE bool stands_out(int peak, double saddle) const {
    return smooth.data[peak] > ratio * saddle + noise;
  }

  VQ_HOST_DEVICE void join_at(int pixel) const {
    int top = -1;
    for_named(pixel, notes[pixel], [&](int neighbour) {
      int other = parents[parents[neighbour]];
      while (parents[other] != other) {
        other = parents[other];
      }
      if (top >= 0 && other != top) {
        const bool top_wins =
            top == centre || (other != centre && smooth.data[top] > smooth.data[other]);
        const int ended = top_wins ? other : top;
        other = top_wins ? top : other;
        parents[ended] = other;
        notes[ended] |= other == centre && stands_out(ended, smooth.data[pixel]) ? kForeign : 0;
      }
      top = other;
    });
  }

  /// A lesser peak on a neighbour's component is the neighbour's too.
  [[nodiscard]] VQ_HOST_DEVICE bool is_foreign(int peak) const {
    while ((notes[peak] & kForeign) == 0 && parents[peak] != peak) {
      peak = parents[peak];
    }
    return (notes[peak] & kForeign) != 0 || (peak != centre && stands_out(peak, kFloor * noise));
  }
};

/// Of a bit for each of the eight neighbours, drops those that touch an earlier one, or that are
/// joined to one through the neighbour below.
VQ_HOST_DEVICE inline Key separate_neighbours(Key set) {
  const Key below = set >> 6U & 1U;
  const Key touching = (set << 1U & 0b11000110U) | (set << 2U & 0b01111000U) |
                       (set << 3U & 0b11011000U) | kept_if(below != 0, set << 1U & 0b00110000U);
  return set & ~touching;
}

/// Sets the slopes, and lists the peaks and the saddles with their notes.
VQ_STAGE List find_critical_points(auto team, Scratch& scratch, Watershed flood, Pixel nucleus) {
  using Real = decltype(team)::Real;
  const Plane smooth = flood.smooth;
  fill(team, flood.level,
       [=, floor = static_cast<Real>(Watershed::kFloor * flood.noise)](int y, int x) {
         const float height = smooth(y, x);
         const bool dry = all(!(height > floor), y * smooth.pitch + x != flood.centre);
         return kept_if(!dry, key_of(height > 0 ? height : 0));
       });
  return collect(team, scratch, smooth.all(), smooth.pitch, [=](int y, int x) {
    const Key* level = &flood.level(y, x);
    Key higher = 0;
    Key best = 0;
    int uphill = 0;
    VQ_UNROLL for (int neighbour = 0; neighbour < 8; ++neighbour) {
      const Key other = level[flood.step(neighbour)];
      // Of equals, the later pixel comes first.
      const bool first = neighbour < 4 ? other > *level : other >= *level;
      higher |= kept_if(first, 1U << static_cast<unsigned>(neighbour));
      uphill = all(first, other > best) ? flood.step(neighbour) : uphill;
      best = all(first, other > best) ? other : best;
    }
    // The nucleus is a peak whatever is beside it, so touching it joins nothing.
    const int from_nucleus = (y - nucleus.y) * (y - nucleus.y) + (x - nucleus.x) * (x - nucleus.x);
    const Key named = from_nucleus <= 2 ? higher : separate_neighbours(higher);
    const bool slopes = all(higher != 0, from_nucleus != 0);
    flood.uphill(y, x) = kept_if(all(*level != 0, slopes), uphill);
    return kept_if(*level != 0,
                   kept_if((named & (named - 1)) != 0, named) | kept_if(!slopes, Watershed::kPeak));
  });
}

VQ_STAGE void join_components(auto team, Scratch scratch, Watershed flood, List points) {
  for_each(team, points.size, [=](int i) {
    const int pixel = points.pixels[i];
    const Key note = flood.notes[pixel] = points.keys[i];
    if ((note & Watershed::kPeak) != 0) {
      flood.parents[pixel] = pixel;
    }
    // Lanes that set the same parent set it alike.
    flood.for_named(pixel, note,
                    [=](int neighbour) { flood.parents[neighbour] = flood.peak_above(neighbour); });
  });
  List saddles = collect(team, scratch, row_of(points.size), 1,
                         [=](int /*y*/, int i) { return points.keys[i] & 0xffU; });
  for_each(team, saddles.size, [=](int i) {
    saddles.pixels[i] = points.pixels[saddles.pixels[i]];
    saddles.keys[i] = flood.level.data[saddles.pixels[i]];
  });
  saddles = sorted(team, scratch, saddles);
  once(team, [=] {
    for (int i = saddles.size - 1; i >= 0; --i) {
      flood.join_at(saddles.pixels[i]);
    }
  });
}

/// kForeign for each pixel that slopes up to a neighbour's peak. It searches down from those peaks,
/// breadth first. The result takes the place of the levels.
VQ_STAGE PlaneOf<Key> foreign_pixels(auto team, Scratch scratch, Watershed flood, List points) {
  // Until a pixel is reached it has a bit for each neighbour that slopes up to it.
  const PlaneOf<Key> marks = flood.level;
  fill(team, marks, [=](int y, int x) {
    const int* uphill = &flood.uphill(y, x);
    unsigned lower = 0;
    VQ_UNROLL for (int neighbour = 0; neighbour < 8; ++neighbour) {
      lower |= kept_if(uphill[flood.step(neighbour)] == -flood.step(neighbour),
                       1U << static_cast<unsigned>(neighbour));
    }
    return lower;
  });
  auto* queue = scratch.take<int>(Index{marks.height} * marks.width + 1);
  int tail = 0;
  for (int first = 0; first < points.size; first += team.lanes()) {
    const int i = first + team.lane();
    const bool foreign = i < points.size && (points.keys[i] & Watershed::kPeak) != 0 &&
                         flood.is_foreign(points.pixels[i]);
    const Scanned<int> places = team.scan(foreign ? 1 : 0);
    if (foreign) {
      queue[tail + places.before] = points.pixels[i];
    }
    tail += places.total;
  }
  for (int head = 0; head < tail;) {
    team.sync();
    int pixel = 0;
    unsigned lower = 0;
    if (head + team.lane() < tail) {
      pixel = queue[head + team.lane()];
      lower = marks.data[pixel];
      marks.data[pixel] = Watershed::kForeign;
    }
    int count = 0;
    VQ_UNROLL for (unsigned neighbour = 0; neighbour < 8; ++neighbour) {
      count += static_cast<int>(lower >> neighbour & 1U);
    }
    const Scanned<int> places = team.scan(count);
    int* next = queue + tail + places.before;
    VQ_UNROLL for (int neighbour = 0; neighbour < 8; ++neighbour) {
      const unsigned bit = lower >> static_cast<unsigned>(neighbour) & 1U;
      // A lane that is alone writes each, and moves on only past those that it keeps.
      if (team.kAlone || bit != 0) {
        *next = pixel + flood.step(neighbour);
      }
      next += bit;
    }
    head = std::min(head + team.lanes(), tail);
    tail += places.total;
  }
  team.sync();
  return marks;
}

/// The light with each neighbour's pixels replaced by those on the opposite side of the nucleus,
/// where those are fainter. A neighbour's peak is over `ratio` times its saddle, plus the noise.
VQ_STAGE Plane without_neighbours(auto team, Scratch& kept, Plane light, Plane smooth,
                                  Pixel nucleus, double noise, double ratio) {
  const Plane result = kept.like(team, light);
  Scratch scratch = kept;
  const Index pixels = Index{smooth.height} * smooth.pitch;
  const Watershed flood{smooth,
                        nucleus.y * smooth.pitch + nucleus.x,
                        noise,
                        ratio,
                        scratch.like<Key>(team, smooth),
                        scratch.like<int>(team, smooth),
                        scratch.take<int>(pixels),
                        scratch.take<Key>(pixels)};
  const List points = find_critical_points(team, scratch, flood, nucleus);
  join_components(team, scratch, flood, points);
  const PlaneOf<Key> marks = foreign_pixels(team, scratch, flood, points);
  fill(team, result, [=](int y, int x) {
    // A column that is outside runs on into another row, which the margin has.
    const int row = bounded(2 * nucleus.y - y, 0, light.height - 1);
    const int column = 2 * nucleus.x - x;
    const bool inside = all(row == 2 * nucleus.y - y, column >= 0, column < light.width);
    const bool foreign = marks(y, x) == Watershed::kForeign;
    const bool replaced = all(foreign, inside, smooth(row, column) < smooth(y, x));
    return kept_if(replaced, light(row, column)) +
           kept_if(all(!replaced, !all(foreign, !inside)), light(y, x));
  });
  return result;
}

}  // namespace vqmorph::galaxy
