#include "bench/lab/problems.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "bench/random_data.hpp"

namespace vqmorph::lab {

QuantiseProblem::QuantiseProblem(Arena& arena, Index rows, Index codebook)
    : backend_(&arena.backend()), op_(bench::random_quantise(arena, rows, codebook)) {}

std::string QuantiseProblem::fault() const {
  const std::vector<float> latents = read_floats(*backend_, op_.latents);
  const std::vector<float> quantised = read_floats(*backend_, op_.quantised);
  const std::vector<float> codebook = backend_->download(op_.codebook);
  const std::vector<float> errors = backend_->download(op_.errors);
  const std::vector<Code> codes = backend_->download(op_.codes);
  const Index dim = op_.dim;
  const auto near = [](double found, double expected, double tolerance) {
    return std::abs(found - expected) <= tolerance * std::abs(expected) + 1e-7;
  };
  for (Index row = 0; row < std::ssize(codes); ++row) {
    std::vector<double> distances(codebook.size() / dim);
    for (Index code = 0; code < std::ssize(distances); ++code) {
      for (Index d = 0; d < dim; ++d) {
        distances[code] += std::pow(double{latents[row * dim + d]} - codebook[code * dim + d], 2);
      }
    }
    const double least = std::ranges::min(distances);
    if (codes[row] >= distances.size() || !near(distances[codes[row]], least, 1e-5)) {
      return fmt::format("latent {} got code {}, which is not the nearest", row, codes[row]);
    }
    if (!near(errors[row], least, 1e-4)) {
      return fmt::format("latent {} has the error {}, not {}", row, errors[row], least);
    }
    for (Index d = 0; d < dim; ++d) {
      if (!near(quantised[row * dim + d], codebook[codes[row] * dim + d], 0x1p-8)) {
        return fmt::format("latent {} is not replaced by its vector", row);
      }
    }
  }
  return "";
}

HammingProblem::HammingProblem(Arena& arena, Index galaxies, Index codebook)
    : backend_(&arena.backend()),
      codes_(bench::random_codes(galaxies, codebook)),
      packed_(*backend_, codes_),
      op_(packed_.tile(1, galaxies - 1, galaxies,
                       arena.zeros<std::uint8_t>(galaxies * packed_.stride()))) {}

std::string HammingProblem::fault() const {
  // An odd step meets every place in a kernel's tiles.
  for (Index row = op_.rows - 1; row >= 0; row -= op_.rows / 400 * 2 + 1) {
    const auto found = backend_->download(op_.distances.slice(row * op_.columns, codes_.rows()));
    const auto own = codes_.row(op_.first_row + row);
    for (Index column = 0; column < codes_.rows(); ++column) {
      const int expected = std::inner_product(own.begin(), own.end(), codes_.row(column).begin(), 0,
                                              std::plus(), std::not_equal_to());
      if (found[column] != expected) {
        return fmt::format("distance {}, {} is {}, not {}", row, column, found[column], expected);
      }
    }
  }
  return "";
}

}  // namespace vqmorph::lab
