#pragma once

#include <cstring>

#include "kernels/cpu/compress.hpp"
#include "kernels/galaxy/elementary.hpp"
#include "kernels/galaxy/lists.hpp"

namespace vqmorph::cpu {

/// One thread as a team of galaxy/plane.hpp. Its sums keep kOverrun running totals whatever the
/// width of the processor's vectors, so that every processor rounds alike.
struct Team {
  using Real = double;
  static constexpr bool kAlone = true;
  static constexpr int kWidth = galaxy::kOverrun;

  static constexpr int lanes() { return 1; }
  static constexpr int lane() { return 0; }
  static void sync() {}
  static auto total(auto values) { return values; }
  static auto most(auto value) { return value; }
  static galaxy::Scanned<int> scan(int value) { return {0, value}; }
  static void add(std::int64_t* place, std::int64_t value) { *place += value; }

  /// A stored checkpoint knows its stamps to the bit, and they were made with the C library's
  /// asinhf. So the series is used only if it rounds as this machine's library does.
  static float series_limit();

  static void each(int count, auto visit) {
    VQ_VECTOR_LOOP for (int i = 0; i < count; ++i) { visit(i); }
  }

  static void each_pixel(galaxy::Rect rect, auto visit) {
    for (int y = rect.top; y < rect.bottom; ++y) {
      VQ_VECTOR_LOOP for (int x = rect.left; x < rect.right; ++x) { visit(y, x); }
    }
  }

  static void pixels(galaxy::Rect rect, auto visit) {
    for (int y = rect.top; y < rect.bottom; ++y) {
      for (int first = rect.left; first < rect.right; first += galaxy::kOverrun) {
        VQ_VECTOR_LOOP for (int i = 0; i < galaxy::kOverrun; ++i) { visit(y, first + i); }
      }
    }
  }

  static auto sum(galaxy::Rect rect, auto terms) {
    using Sums = decltype(terms(0, 0));
    constexpr int kCount = std::tuple_size_v<Sums>;
    alignas(64) typename Sums::value_type running[kCount][galaxy::kOverrun]{};
    for (int y = rect.top; y < rect.bottom; ++y) {
      for (int first = rect.left; first < rect.right; first += galaxy::kOverrun) {
        VQ_VECTOR_LOOP for (int i = 0; i < galaxy::kOverrun; ++i) {
          const Sums own = terms(y, first + i);
          VQ_UNROLL for (int k = 0; k < kCount; ++k) {
            running[k][i] += galaxy::kept_if(first + i < rect.right, own[k]);
          }
        }
      }
    }
    Sums sums{};
    for (int k = 0; k < kCount; ++k) {
      for (int i = 0; i < galaxy::kOverrun / 2; ++i) {
        sums[k] += running[k][i] + running[k][i + galaxy::kOverrun / 2];
      }
    }
    return sums;
  }

  static int compress(galaxy::Rect rect, int step, auto key, galaxy::List list, int pitch) {
    constexpr int kPiece = 256;
    alignas(64) galaxy::Key keys[kPiece];
    int size = 0;
    for (int y = rect.top; y < rect.bottom; y += step) {
      for (int left = rect.left; left < rect.right; left += kPiece) {
        const int count = std::min(kPiece, galaxy::whole_vectors(rect.right - left));
        for (int first = 0; first < count; first += kWidth) {
          VQ_VECTOR_LOOP for (int i = 0; i < kWidth; ++i) {
            const int x = left + first + i;
            keys[first + i] = galaxy::kept_if<galaxy::Key>(x < rect.right, key(y, x));
          }
        }
        size += cpu::compress(keys, count, y * pitch + left, list.keys + size,
                              pitch > 0 ? list.pixels + size : nullptr);
      }
    }
    return size;
  }

  /// By tiles of 4x4, which may run into the margins, and take zeros there.
  static void transpose(galaxy::Plane from, galaxy::Plane to) {
    using Quad = float __attribute__((vector_size(16)));
    const auto weave = [](const Quad(&rows)[4], Quad(&woven)[4]) {
      for (std::size_t i = 0; i < 2; ++i) {
        const Quad a = rows[i];
        const Quad b = rows[i + 2];
        woven[2 * i] = Quad{a[0], b[0], a[1], b[1]};
        woven[2 * i + 1] = Quad{a[2], b[2], a[3], b[3]};
      }
    };
    for (int top = 0; top < from.height; top += kWidth) {
      for (int x = 0; x < from.width; x += 4) {
        for (int y = top; y < std::min(top + kWidth, from.height); y += 4) {
          Quad rows[4];
          Quad woven[4];
          VQ_UNROLL for (int i = 0; i < 4; ++i) {
            std::memcpy(&rows[i], &from(y + i, x), sizeof(Quad));
          }
          weave(rows, woven);
          weave(woven, rows);
          VQ_UNROLL for (int i = 0; i < 4; ++i) {
            std::memcpy(&to(x + i, y), &rows[i], sizeof(Quad));
          }
        }
      }
    }
  }
};

}  // namespace vqmorph::cpu
