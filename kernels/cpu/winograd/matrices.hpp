// Winograd's minimal filtering, derived by Toom and Cook's method. Four outputs of a filter g over
// inputs d are  Aᵀ [(G g) * (Bᵀ d)],  which takes taps + 3 products in place of 4 x taps. G and A
// evaluate polynomials at a few points, the last of them infinity, and B interpolates.
#pragma once

#include <array>

#include "base/index.hpp"

namespace vqmorph::cpu::winograd {

/// The side of a tile of the coarse map.
inline constexpr int kTile = 4;

constexpr Index points_for(Index taps) { return kTile + taps - 1; }

template <int Rows, int Columns>
struct Matrix {
  static constexpr int kRows = Rows;
  static constexpr int kColumns = Columns;
  std::array<std::array<float, Columns>, Rows> at{};

  [[nodiscard]] constexpr Matrix<Columns, Rows> transposed() const {
    Matrix<Columns, Rows> result;
    for (int r = 0; r < Rows; ++r) {
      for (int c = 0; c < Columns; ++c) {
        result.at[c][r] = at[r][c];
      }
    }
    return result;
  }
};

/// Seven taps take them all. Of the small binary fractions, these last two round least.
inline constexpr std::array<float, 9> kFinitePoints{0, 1, -1, 2, -2, 0.5, -0.5, 0.75, -0.75};

/// The sides of a filter that have transforms.
inline constexpr std::array<int, 3> kTaps{2, 3, 7};

/// The value at each point of a polynomial with `Terms` coefficients. For the coarse map: A.
template <int Points, int Terms>
constexpr Matrix<Points, Terms> evaluation() {
  Matrix<Points, Terms> result;
  for (int i = 0; i < Points - 1; ++i) {
    float power = 1;
    for (float& entry : result.at[i]) {
      entry = power;
      power *= kFinitePoints[i];
    }
  }
  result.at[Points - 1][Terms - 1] = 1;
  return result;
}

/// For the fine map: Bᵀ. Row i is the polynomial whose roots are the finite points but point i.
template <int Points>
constexpr Matrix<Points, Points> interpolation() {
  Matrix<Points, Points> result;
  for (int i = 0; i < Points; ++i) {
    auto& row = result.at[i];
    row[0] = 1;
    for (int root = 0; root < Points - 1; ++root) {
      for (int k = Points - 1; k >= 0 && root != i; --k) {
        row[k] = (k > 0 ? row[k - 1] : 0) - kFinitePoints[root] * row[k];
      }
    }
  }
  return result;
}

/// For the weights: G. It takes Lagrange's denominators, which leaves the maps small integers.
template <int Points, int Taps>
constexpr Matrix<Points, Taps> scaled_evaluation() {
  Matrix<Points, Taps> result = evaluation<Points, Taps>();
  for (int i = 0; i < Points - 1; ++i) {
    float denominator = 1;
    for (int j = 0; j < Points - 1; ++j) {
      denominator *= j == i ? 1 : kFinitePoints[i] - kFinitePoints[j];
    }
    for (float& entry : result.at[i]) {
      entry /= denominator;
    }
  }
  return result;
}

}  // namespace vqmorph::cpu::winograd
