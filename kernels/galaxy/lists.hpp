// Gathering some of a plane's pixels into a list, and sorting them or taking a quantile.
#pragma once

#include "kernels/galaxy/plane.hpp"

namespace vqmorph::galaxy {

/// A float as an integer that sorts in the same order. No number has the key 0.
using Key = std::uint32_t;

VQ_HOST_DEVICE inline Key key_of(float value) {
  const auto bits = std::bit_cast<Key>(value);
  return bits ^ ((Key{0} - (bits >> 31U)) | 0x80000000U);
}

VQ_HOST_DEVICE inline float value_of(Key key) {
  return std::bit_cast<float>(key ^ (((key >> 31U) - 1) | 0x80000000U));
}

struct List {
  Key* keys = nullptr;
  int* pixels = nullptr;  ///< As offsets in their plane; null if they are not wanted.
  int size = 0;
};

/// A lane's share of `count` items, which are in the order of the lanes.
VQ_TEAM Range share_of(auto team, int count) {
  const int each = (count + team.lanes() - 1) / team.lanes();
  return {std::min(each * team.lane(), count), std::min(each * (team.lane() + 1), count)};
}

/// The pixels of every `step`th row of a rectangle whose key(y, x) is not 0, in order. With a
/// `pitch` of 0 it lists only the keys. Like a team's `pixels`, it may overrun.
VQ_STAGE List collect(auto team, Scratch& scratch, Rect rect, int pitch, auto key, int step = 1) {
  const int room = (rect.height() + step - 1) / step * rect.width() + kOverrun;
  List list{scratch.take<Key>(room), pitch > 0 ? scratch.take<int>(room) : nullptr};
  list.size = team.compress(rect, step, key, list, pitch);
  return list;
}

/// Replaces each number by the sum of it and all before it.
template <class T>
VQ_TEAM void accumulate(auto team, T* numbers, int count) {
  const Range own = share_of(team, count);
  T sum = 0;
  team.sync();
  if constexpr (!decltype(team)::kAlone) {
    for (Index i = own.first; i < own.last; ++i) {
      sum += numbers[i];
    }
    sum = team.scan(sum).before;
  }
  for (Index i = own.first; i < own.last; ++i) {
    numbers[i] = sum += numbers[i];
  }
  team.sync();
}

/// For a radix sort's counters.
inline constexpr Index kSortBytes = 4 * (1024 + 16 * Index{kMaxLanes});

/// A stable radix sort, lowest first. The result may be in new memory.
VQ_STAGE List sorted(auto team, Scratch& scratch, List list) {
  constexpr unsigned kBits = decltype(team)::kAlone ? 8 : 4;
  constexpr Key kDigit = (1U << kBits) - 1;
  // Each part of the list has its own counters. A lane that is alone takes turns among several, or
  // it would wait for the same counter again and again.
  constexpr int kParts = decltype(team)::kAlone ? 4 : 1;
  const int parts = kParts * team.lanes();
  const int each = (list.size + parts - 1) / parts;
  List other{scratch.take<Key>(list.size),
             list.pixels != nullptr ? scratch.take<int>(list.size) : nullptr, list.size};
  const int counters = static_cast<int>(kDigit + 1) * parts;
  int* places = Scratch(scratch).take<int>(counters + 1);
  for (unsigned shift = 0; shift < 32 && list.size > 1; shift += kBits) {
    const Key* keys = list.keys;
    // The pixels of a picture are whole numbers, whose lower digits are all the same.
    if (count_where(team, row_of(list.size), [=, first = keys[0]](int /*y*/, int i) {
          return ((keys[i] ^ first) >> shift & kDigit) != 0;
        }) == 0) {
      continue;
    }
    const auto for_own = [=](auto visit) {
      for (int step = 0; step < each; ++step) {
        VQ_UNROLL for (int turn = 0; turn < kParts; ++turn) {
          const int part = team.lane() * kParts + turn;
          if (const int i = part * each + step; i < list.size) {
            const Key key = keys[i];
            visit(i, key, places + Index{key >> shift & kDigit} * parts + part);
          }
        }
      }
    };
    for_each(team, counters + 1, [=](int i) { places[i] = 0; });
    for_own([](int /*i*/, Key /*key*/, int* counter) { ++counter[1]; });
    accumulate(team, places, counters);
    for_own([=](int i, Key key, int* counter) {
      const int place = (*counter)++;
      other.keys[place] = key;
      if (list.pixels != nullptr) {
        other.pixels[place] = list.pixels[i];
      }
    });
    team.sync();
    const List done = other;
    other = list;
    list = done;
  }
  return list;
}

/// The value that a sort would put at this place, found two bits at a time by counting. A long list
/// is cut down as its keys are ruled out. It must be from `collect`, which leaves room after it.
VQ_STAGE float value_at(auto team, Scratch scratch, List list, int place) {
  constexpr int kShort = 512;
  Key found = 0;
  int size = 0;
  // The keys that are still possible are those from this place in the order to that.
  int below = 0;
  int through = list.size;
  for (Key quarter = 0x40000000U; quarter != 0; quarter >>= 2U) {
    if (size != whole_vectors(list.size)) {
      size = whole_vectors(list.size);
      for_each(team, size - list.size, [=](int i) { list.keys[list.size + i] = ~Key{0}; });
    }
    std::array<int, 3> lower{};
    for (int i = team.lane(); i < size; i += team.lanes()) {
      VQ_UNROLL for (Key k = 0; k < 3; ++k) {
        lower[k] += list.keys[i] < found + (k + 1) * quarter ? 1 : 0;
      }
    }
    for (const int count : team.total(lower)) {
      found += count <= place ? quarter : 0;
      below = count <= place ? count : below;
      through = count > place && count < through ? count : through;
    }
    if (list.size > kShort && 4 * (through - below) < list.size) {
      list = collect(team, scratch, row_of(list.size), 0, [=](int /*y*/, int i) {
        return kept_if(list.keys[i] - found < quarter, list.keys[i]);
      });
      place -= below;
      below = 0;
      through = list.size;
    }
  }
  return value_of(found);
}

}  // namespace vqmorph::galaxy
