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
  int* pixels = nullptr;  ///< As offsets in their plane.
  int size = 0;
};

/// A lane's share of `count` items, which are in the order of the lanes.
VQ_TEAM Range share_of(auto team, int count) {
  return {Index{count} * team.lane() / team.kLanes, Index{count} * (team.lane() + 1) / team.kLanes};
}

/// The pixels whose key is not 0, in order; of every `step`th row and column.
VQ_STAGE List collect(auto team, Scratch& scratch, PlaneOf<Key> keys, int step = 1) {
  const int room = keys.height * keys.width + 1;
  List list{scratch.take<Key>(room), scratch.take<int>(room)};
  const Range rows = share_of(team, (keys.height + step - 1) / step);
  const auto for_own = [=](auto visit) {
    for (auto y = static_cast<int>(rows.first) * step; y < rows.last * step; y += step) {
      for (int pixel = y * keys.pitch; pixel < y * keys.pitch + keys.width; pixel += step) {
        visit(pixel, keys.data[pixel]);
      }
    }
  };
  int next = 0;
  if constexpr (decltype(team)::kLanes > 1) {
    for_own([&](int /*pixel*/, Key key) { next += key != 0 ? 1 : 0; });
    next = team.before(next);
  }
  const int first = next;
  team.sync();
  for_own([&](int pixel, Key key) {
    // One lane can write every pixel and move on only past those that it keeps, with no branch.
    if (team.kLanes == 1 || key != 0) {
      list.keys[next] = key;
      list.pixels[next] = pixel;
    }
    next += key != 0 ? 1 : 0;
  });
  list.size = team.total(next - first);
  team.sync();
  return list;
}

/// The same for key(y, x) over a plane of this size.
VQ_TEAM List collect_where(auto team, Scratch& scratch, const auto& shape, auto key, int step = 1) {
  const PlaneOf<Key> keys = scratch.like<Key>(team, shape);
  fill(team, keys, key);
  return collect(team, scratch, keys, step);
}

/// A stable radix sort, lowest first, of keys that have 16 or 32 bits.
VQ_STAGE void sort(auto team, Scratch scratch, List list, unsigned key_bits = 32) {
  constexpr unsigned kBits = decltype(team)::kLanes == 1 ? 8 : 4;
  constexpr unsigned kDigits = 1U << kBits;
  List other{scratch.take<Key>(list.size), scratch.take<int>(list.size), list.size};
  const Range own = share_of(team, list.size);
  for (unsigned shift = 0; shift < key_bits; shift += kBits) {
    std::array<int, kDigits> places{};
    for (Index i = own.first; i < own.last; ++i) {
      ++places[list.keys[i] >> shift & (kDigits - 1)];
    }
    int lower = 0;
    for (int& place : places) {
      const int count = place;
      place = lower + team.before(count);
      lower += team.total(count);
    }
    for (Index i = own.first; i < own.last; ++i) {
      const int place = places[list.keys[i] >> shift & (kDigits - 1)]++;
      other.keys[place] = list.keys[i];
      other.pixels[place] = list.pixels[i];
    }
    team.sync();
    const List sorted = other;  // The passes are even in number, so it ends where it began.
    other = list;
    list = sorted;
  }
}

/// The value that a sort would put at this place, found a bit at a time by counting.
VQ_STAGE float value_at(auto team, List list, int place) {
  Key found = 0;
  for (Key bit = 0x80000000U; bit != 0; bit >>= 1U) {
    const Key trial = found | bit;
    const auto [lower] = team.sum(row_of(list.size), [=](int /*y*/, int i) {
      return std::array{list.keys[i] < trial ? 1 : 0};
    });
    found = lower <= place ? trial : found;
  }
  return value_of(found);
}

}  // namespace vqmorph::galaxy
