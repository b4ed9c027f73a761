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

/// A watershed. Lower a level through the image: each peak starts a component, and where two meet,
/// the one without the galaxy or with the lower peak ends. It is a neighbour if it then stands out
/// from the saddle. Components can meet only where the basins of two peaks touch, so only those
/// pixels are sorted and taken in turn. All the rest is done a vector at a time.
struct Watershed {
  /// In units of the noise. The level stops here, or the sky would be a thousand components.
  static constexpr double kFloor = 0.5;

  Plane smooth;
  int centre = 0;  ///< The nucleus's offset.
  double noise = 0;
  double ratio = 0;
  PlaneOf<Key> level{};      ///< 0 under the floor.
  PlaneOf<int> basin{};      ///< The peak that each pixel slopes up to.
  PlaneOf<int> component{};  ///< For a peak, the one that ended its component, or itself.
  PlaneOf<int> foreign{};    ///< For a peak, whether it ended as a neighbour.

  /// To each of the eight neighbours, row by row.
  [[nodiscard]] VQ_HOST_DEVICE int step(int neighbour) const {
    const int cell = neighbour < 4 ? neighbour : neighbour + 1;
    return (cell / 3 - 1) * smooth.pitch + cell % 3 - 1;
  }

  /// The key that a neighbour's must exceed for it to come first. Of equals, the later pixel does.
  [[nodiscard]] VQ_HOST_DEVICE static Key to_beat(Key own, int neighbour) {
    return neighbour < 4 ? own : own - 1;
  }

  [[nodiscard]] VQ_HOST_DEVICE bool stands_out(int peak, double saddle) const {
    return smooth.data[peak] > ratio * saddle + noise;
  }

  /// `neighbours` has a bit for each that came before the pixel, and is in a new basin.
  VQ_HOST_DEVICE void join_at(int pixel, Key neighbours) const {
    int top = -1;
    for (; neighbours != 0; neighbours &= neighbours - 1) {
      // The place of the lowest bit is its exponent as a float.
      const auto lowest = static_cast<float>(neighbours & (0 - neighbours));
      int other = basin.data[pixel + step((std::bit_cast<int>(lowest) >> 23) - 127)];
      while (component.data[other] != other) {
        other = component.data[other];
      }
      if (top >= 0 && other != top) {
        const bool top_wins =
            top == centre || (other != centre && smooth.data[top] > smooth.data[other]);
        const int ended = top_wins ? other : top;
        other = top_wins ? top : other;
        component.data[ended] = other;
        foreign.data[ended] = other == centre && stands_out(ended, smooth.data[pixel]) ? 1 : 0;
      }
      top = other;
    }
  }

  /// A lesser peak on a neighbour's component is the neighbour's too.
  [[nodiscard]] VQ_HOST_DEVICE bool is_foreign(int peak) const {
    while (foreign.data[peak] == 0 && component.data[peak] != peak) {
      peak = component.data[peak];
    }
    return foreign.data[peak] != 0 || (peak != centre && stands_out(peak, kFloor * noise));
  }
};

VQ_STAGE void find_basins(auto team, Watershed flood) {
  const Plane smooth = flood.smooth;
  fill(team, flood.level, [=](int y, int x) {
    const float height = smooth(y, x);
    const bool dry =
        all(!(height > Watershed::kFloor * flood.noise), y * smooth.pitch + x != flood.centre);
    return kept_if(!dry, key_of(height > 0 ? height : 0));
  });
  fill(team, flood.basin, [=](int y, int x) {
    const Key* level = &flood.level(y, x);
    Key best = 0;
    int uphill = 0;
    VQ_UNROLL for (int neighbour = 0; neighbour < 8; ++neighbour) {
      const Key other = level[flood.step(neighbour)];
      const bool higher = all(other > Watershed::to_beat(*level, neighbour), other > best);
      best = higher ? other : best;
      uphill = higher ? flood.step(neighbour) : uphill;
    }
    const int pixel = y * smooth.pitch + x;
    return pixel + kept_if(all(*level != 0, pixel != flood.centre), uphill);
  });
  fill(team, flood.component, [=](int y, int x) { return y * smooth.pitch + x; });
  // Pointer jumping. Slopes mostly lead to the middle, so the rows go outwards from there. A lane
  // may read a pointer that another is moving, and either value is on the way to the same peak.
  int* basin = flood.basin.data;
  for (bool moved = true; moved;) {
    int changes = 0;
    for (int turn = 0; turn < smooth.height; ++turn) {
      const int y = turn < smooth.height / 2 ? smooth.height / 2 - 1 - turn : turn;
      for (int pixel = y * smooth.pitch + team.lane(); pixel < y * smooth.pitch + smooth.width;
           pixel += team.kLanes) {
        const int far = basin[basin[basin[pixel]]];
        changes |= far ^ basin[far];
        basin[pixel] = far;
      }
    }
    team.sync();
    moved = team.total(changes != 0 ? 1 : 0) > 0;
  }
}

VQ_STAGE void join_basins(auto team, Scratch scratch, Watershed flood) {
  const PlaneOf<Key> touching = scratch.like<Key>(team, flood.smooth);
  fill(team, touching, [=](int y, int x) {
    const Key* level = &flood.level(y, x);
    const int* basin = &flood.basin(y, x);
    int last = -1;
    Key neighbours = 0;
    VQ_UNROLL for (int neighbour = 0; neighbour < 8; ++neighbour) {
      const int other = basin[flood.step(neighbour)];
      const bool fresh =
          all(level[flood.step(neighbour)] > Watershed::to_beat(*level, neighbour), other != last);
      neighbours |= kept_if(fresh, 1U << static_cast<unsigned>(neighbour));
      last = fresh ? other : last;
    }
    return kept_if(all(*level != 0, (neighbours & (neighbours - 1)) != 0), neighbours);
  });
  const List saddles = collect(team, scratch, touching);
  for_each(team, saddles.size,
           [=](int i) { saddles.keys[i] = flood.level.data[saddles.pixels[i]]; });
  sort(team, scratch, saddles);
  once(team, [=] {
    for (int i = saddles.size - 1; i >= 0; --i) {
      flood.join_at(saddles.pixels[i], touching.data[saddles.pixels[i]]);
    }
  });
}

/// The light with each neighbour's pixels replaced by those on the opposite side of the nucleus,
/// where those are fainter. A neighbour's peak is over `ratio` times its saddle, plus the noise.
VQ_STAGE Plane without_neighbours(auto team, Scratch& kept, Plane light, Plane smooth,
                                  Pixel nucleus, double noise, double ratio) {
  const Plane result = kept.like(team, light);
  fill(team, result, [=](int y, int x) { return light(y, x); });
  Scratch scratch = kept;
  const Watershed flood{smooth,
                        nucleus.y * smooth.pitch + nucleus.x,
                        noise,
                        ratio,
                        scratch.like<Key>(team, smooth),
                        scratch.like<int>(team, smooth),
                        scratch.like<int>(team, smooth),
                        scratch.like<int>(team, smooth)};
  find_basins(team, flood);
  join_basins(team, scratch, flood);
  const PlaneOf<Key> verdicts = scratch.like<Key>(team, smooth);
  fill(team, verdicts, [=](int y, int x) {
    return kept_if(all(flood.level(y, x) != 0, flood.basin(y, x) == y * smooth.pitch + x), 1U);
  });
  const List peaks = collect(team, scratch, verdicts);
  for_each(team, peaks.size, [=](int i) {
    verdicts.data[peaks.pixels[i]] = flood.is_foreign(peaks.pixels[i]) ? 1 : 0;
  });
  for_each(team, light.height, [=](int y) {
    for (int x = 0; x < light.width; ++x) {
      if (verdicts.data[flood.basin(y, x)] == 0) {
        continue;
      }
      const Pixel opposite{2 * nucleus.y - y, 2 * nucleus.x - x};
      if (!light.contains(opposite.y, opposite.x)) {
        result(y, x) = 0;
      } else if (smooth(opposite.y, opposite.x) < smooth(y, x)) {
        result(y, x) = light(opposite.y, opposite.x);
      }
    }
  });
  return result;
}

}  // namespace vqmorph::galaxy
