#pragma once

#include "kernels/galaxy/plane.hpp"

namespace vqmorph::cpu {

/// One thread as a team of galaxy/plane.hpp. Its sums keep kOverrun running totals whatever the
/// width of the processor's vectors, so that every processor rounds alike.
struct Team {
  static constexpr int kLanes = 1;

  static int lane() { return 0; }
  static void sync() {}
  static int total(int value) { return value; }
  static float most(float value) { return value; }
  static int before(int /*value*/) { return 0; }

  static void each(int count, auto visit) {
    VQ_VECTOR_LOOP for (int i = 0; i < count; ++i) { visit(i); }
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
};

}  // namespace vqmorph::cpu
