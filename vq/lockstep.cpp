#include "vq/lockstep.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "base/error.hpp"
#include "kernels/arena.hpp"
#include "kernels/results.hpp"

namespace vqmorph {
namespace {

/// One operation's rounding comes to about a tenth of these or less. A wrong kernel is out by 1.
constexpr double kFp32Tolerance = 3e-3;
constexpr double kMixedTolerance = 3e-2;
/// fp16's smallest step. Below its normal range it rounds to multiples of this.
constexpr double kFp16Step = 0x1p-24;

/// The first `slack` of each number's difference is not counted.
double relative_error(std::span<const float> found, std::span<const float> expected, double slack) {
  double difference = 0;
  double length = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double gap = std::abs(double{found[i]} - expected[i]);
    difference += gap <= slack ? 0 : (gap - slack) * (gap - slack);
    length += double{expected[i]} * expected[i];
  }
  return std::sqrt(difference / std::max(length, 1e-60));
}

/// The terms of a bias's gradient may all but cancel, as before a normalisation. The order in which
/// they are added then decides what is left.
double slack_of(Backend& cpu, const std::optional<OperationSpec>& spec) {
  const auto* op = spec ? std::get_if<BiasGradient>(&*spec) : nullptr;
  if (op == nullptr) {
    return 0;
  }
  double size = 0;
  for (const float term : read_floats(cpu, op->values)) {
    size += std::abs(term) / static_cast<double>(op->gradient.size);
  }
  return 1e-5 * size;
}

}  // namespace

Lockstep::Lockstep(const Backend& gpu, Dtype type)
    : gpu_(gpu.description()),
      tolerance_(type == Dtype::kF32 ? kFp32Tolerance : kMixedTolerance),
      slack_(type == Dtype::kF16 ? 8 * kFp16Step : 0) {}

void Lockstep::run(const Program& on_gpu, const Program& on_cpu) const {
  std::vector<std::size_t> deferred;
  for (std::size_t i = 0; i < on_gpu.entries().size(); ++i) {
    const Program::Entry& entry = on_gpu.entries()[i];
    entry.operation();
    on_cpu.entries()[i].operation();
    if (entry.deferred) {
      deferred.push_back(i);
    } else if (entry.spec) {
      compare_and_copy(on_gpu, on_cpu, i);
    } else {
      for (const std::size_t earlier : std::exchange(deferred, {})) {
        compare_and_copy(on_gpu, on_cpu, earlier);
      }
    }
  }
}

void Lockstep::compare(std::string_view what, std::span<const float> found,
                       std::span<const float> expected) const {
  require(what, relative_error(found, expected, 0), tolerance_);
}

void Lockstep::compare_and_copy(const Program& on_gpu, const Program& on_cpu,
                                std::size_t entry) const {
  Backend& gpu = on_gpu.backend();
  Backend& cpu = on_cpu.backend();
  const auto results = [&](const Program& program) {
    const std::optional<OperationSpec>& spec = program.entries()[entry].spec;
    return spec ? results_of(*spec) : std::vector<ResultArray>();
  };
  const std::string& name = on_gpu.entries()[entry].name;
  const std::vector<ResultArray> references = results(on_cpu);
  const double slack = slack_ + slack_of(cpu, on_cpu.entries()[entry].spec);
  double limit = tolerance_;
  const auto compare_array = [&]<class Array>(const Array& array, const Array& reference) {
    if constexpr (std::is_same_v<Array, Tensor>) {
      const std::vector<float> found = read_floats(gpu, array);
      require(name, relative_error(found, read_floats(cpu, reference), slack), limit);
      write_floats(cpu, reference, found);
    } else {
      const auto found = gpu.download(array);
      const double share = compare_whole(name, found, cpu.download(reference));
      limit += 2 * std::sqrt(share);  // Other codes stand for other vectors.
      cpu.upload(reference, found);
    }
  };
  for (std::size_t i = 0; const ResultArray& result : results(on_gpu)) {
    std::visit(
        [&]<class Array>(const Array& array) {
          if (array) {
            compare_array(array, std::get<Array>(references[i]));
          }
        },
        result);
    ++i;
  }
}

void Lockstep::require(std::string_view what, double error, double limit) const {
  if (std::isnan(error) || error > limit) {
    fail(
        "the GPU ({}) disagrees with the CPU on a test batch: {} is out by {:.2g} (allowed: "
        "{:.2g}); please report this",
        gpu_, what, error, limit);
  }
}

}  // namespace vqmorph
