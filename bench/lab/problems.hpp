// Random operands for a variant, and the plain reference that its results must match.
#pragma once

#include <string>

#include "kernels/packed_codes.hpp"

namespace vqmorph::lab {

class QuantiseProblem {
 public:
  using Op = Quantise;

  QuantiseProblem(Arena& arena, Index rows, Index codebook);

  [[nodiscard]] const Quantise& op() const { return op_; }
  /// Latents compared with vectors.
  [[nodiscard]] Index pairs() const { return op_.codes.size * (op_.codebook.size / op_.dim); }
  /// What is wrong with the results; empty if nothing. Codes may differ within fp32's rounding.
  [[nodiscard]] std::string fault() const;

 private:
  Backend* backend_;
  Quantise op_;
};

class HammingProblem {
 public:
  using Op = Hamming;

  /// All but the first of `galaxies` against all of them.
  HammingProblem(Arena& arena, Index galaxies, Index codebook);

  [[nodiscard]] const Hamming& op() const { return op_; }
  [[nodiscard]] Index pairs() const { return op_.rows * codes_.rows(); }
  /// Checks up to about 200 whole rows, spread over the tile.
  [[nodiscard]] std::string fault() const;

 private:
  Backend* backend_;
  CodeMatrix codes_;
  PackedCodes packed_;
  Hamming op_;
};

}  // namespace vqmorph::lab
