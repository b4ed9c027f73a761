// Checks each variant against the reference and, if it is right, times it beside the others.
// Usage: kernel_lab [WORD...]   runs the rows whose KERNEL/DEVICE/VARIANT/CODEBOOK holds every
// word.
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <limits>

#include "bench/devices.hpp"
#include "bench/lab/lab.hpp"
#include "bench/lab/problems.hpp"
#include "kernels/timing.hpp"

namespace vqmorph::lab {
namespace {

struct Tally {
  int right = 0;
  int wrong = 0;
};

/// The best of five timings, each of about 20 ms of runs.
double best_ms(Backend& backend, const Operation& operation) {
  const auto runs = static_cast<Index>(std::clamp(20 / time_ms(backend, operation, 1), 1., 200.));
  const Operation many = backend.record(chain(std::vector(runs, operation)));
  double best = std::numeric_limits<double>::max();
  for (int trial = 0; trial < 5; ++trial) {
    best = std::min(best, time_ms(backend, many, 1) / static_cast<double>(runs));
  }
  return best;
}

template <class Problem>
void compare(Backend& backend, std::string_view kernel, Index rows, Index codebook,
             const std::vector<std::string>& words, Tally& tally) {
  for (const auto& variant : variants<typename Problem::Op>()) {
    const std::string name =
        fmt::format("{}/{}/{}/{}", kernel, variant.device, variant.name, codebook);
    const auto lacks = [&](const std::string& word) {
      return name.find(word) == std::string::npos;
    };
    if (variant.device != backend.name() || std::ranges::any_of(words, lacks)) {
      continue;
    }
    Arena arena(backend);
    const Problem problem(arena, rows, codebook);
    const Operation operation = variant.plan(arena, problem.op());
    operation();
    if (const std::string fault = problem.fault(); !fault.empty()) {
      std::cout << fmt::format("{:36} WRONG: {}\n", name, fault);
      ++tally.wrong;
      continue;
    }
    const double ms = best_ms(backend, operation);
    std::cout << fmt::format("{:36} right {:7} rows {:10.4f} ms {:10.2e} pairs/s\n", name, rows, ms,
                             1e3 * static_cast<double>(problem.pairs()) / ms);
    ++tally.right;
  }
}

}  // namespace
}  // namespace vqmorph::lab

int main(int argc, char** argv) try {
  using namespace vqmorph;
  const std::vector<std::string> words(argv + 1, argv + argc);
  lab::Tally tally;
  for (const auto& backend : bench::open_backends()) {
    for (Index codebook = 16; codebook <= kMaxCodebook; codebook *= 4) {
      lab::compare<lab::QuantiseProblem>(*backend, "quantise", 2048, codebook, words, tally);
    }
    for (Index codebook = 16; codebook <= kMaxCodebook; codebook *= 4) {
      // Few enough that one-hot codes fit in 2 GiB.
      const Index galaxies =
          std::min<Index>(backend->name() == "cpu" ? 4096 : 16384, (1 << 24) / codebook);
      lab::compare<lab::HammingProblem>(*backend, "hamming", galaxies, codebook, words, tally);
    }
  }
  std::cout << fmt::format("{} right, {} wrong\n", tally.right, tally.wrong);
  return tally.right > 0 && tally.wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "kernel_lab: " << error.what() << '\n';
  return 1;
}
