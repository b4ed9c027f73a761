#pragma once

#include <numeric>
#include <span>
#include <string>
#include <string_view>

#include "nn/program.hpp"

namespace vqmorph {

/// Compares a GPU with the CPU, and throws, naming the first thing on which they disagree.
class Lockstep {
 public:
  /// `type` is the GPU's. The CPU works in fp32.
  Lockstep(const Backend& gpu, Dtype type);

  /// Runs two plans of one program an operation at a time. After each, the CPU takes over the
  /// GPU's results. So both sides always have the same operands, and rounding cannot build up
  /// through the layers, flip a ReLU or choose another code.
  void run(const Program& on_gpu, const Program& on_cpu) const;

  /// By the length of their difference, as a share of the expected length.
  void compare(std::string_view what, std::span<const float> found,
               std::span<const float> expected) const;

  /// By the share that differ, which it gives. A few codes may, where two vectors are all but
  /// equally near.
  template <class T>
  // NOLINTNEXTLINE(modernize-use-nodiscard): its main work is to throw.
  double compare_whole(std::string_view what, const std::vector<T>& found,
                       const std::vector<T>& expected) const {
    constexpr double kNearTies = 0.01;
    const double share = std::inner_product(found.begin(), found.end(), expected.begin(), 0.0,
                                            std::plus(), std::not_equal_to()) /
                         static_cast<double>(found.size());
    require(what, share, kNearTies);
    return share;
  }

 private:
  void compare_and_copy(const Program& on_gpu, const Program& on_cpu, std::size_t entry) const;
  void require(std::string_view what, double error, double limit) const;

  std::string gpu_;
  double tolerance_;
  double slack_;
};

}  // namespace vqmorph
