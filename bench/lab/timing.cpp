#include "bench/lab/timing.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>

#include "bench/lab/workloads.hpp"
#include "bench/random_data.hpp"
#include "kernels/timing.hpp"

namespace vqmorph::lab {
namespace {

double best_rate(Backend& backend, const Operation& operation, Index amount) {
  double best = 0;
  for (int trial = 0; trial < 20; ++trial) {
    best = std::max(best, 1e3 * static_cast<double>(amount) / time_ms(backend, operation, 3));
  }
  return best;
}

Work measure_ceiling(Backend& backend, Dtype type) {
  using bench::random_tensor;
  Arena arena(backend);
  const Index side = backend.name() == "cpu" ? 512 : 4096;
  const ConvShape shape{8, 32, side, side, 1, 1};
  const Operation product = backend.plan(Convolve{
      shape, false, random_tensor(arena, shape.fine_count(), type),
      random_tensor(arena, shape.weight_count(), type), arena.tensor(shape.coarse_count(), type)});
  // Far larger than any cache.
  const Index count = Index{1} << 26;
  const Operation copy =
      backend.plan(Pointwise{arena.tensor(count, Dtype::kF32), arena.tensor(count, Dtype::kF32)});
  return {best_rate(backend, product, 2 * shape.coarse_count() * side),
          best_rate(backend, copy, 4 * count)};
}

/// Keeps the best of the repetitions.
class BestRun final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      ms = run.run_type == Run::RT_Iteration ? std::min(ms, run.GetAdjustedRealTime()) : ms;
    }
  }

  double ms = INFINITY;
};

}  // namespace

Work work_of(const OperationSpec& spec, double written) {
  const auto count = [&]<class Op>(const Op& op) -> Work {
    if constexpr (requires { op.shape.weight_count(); }) {
      return {.flops = 2 * static_cast<double>(op.shape.coarse_pixels() * op.shape.weight_count())};
    } else if constexpr (std::is_same_v<Op, Quantise>) {
      return {.flops = 3 * static_cast<double>(op.codes.size * op.codebook.size)};
    } else if constexpr (std::is_same_v<Op, Attend>) {
      return {.flops =
                  (op.gradient ? 10.0 : 4.0) / 3 * static_cast<double>(op.input.size * op.tokens)};
    } else if constexpr (std::is_same_v<Op, Hamming>) {
      return {.bytes = written, .pairs = written};
    } else if constexpr (std::is_same_v<Op, ClosePairs>) {
      const double share = op.rows.first == op.columns.first ? 0.5 : 1;
      const double pairs = share * static_cast<double>(op.rows.galaxies() * op.columns.galaxies());
      return {.bytes = pairs, .pairs = pairs};
    } else {
      return {.bytes = written};
    }
  };
  return std::visit(count, spec);
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what it registers.
double Stopwatch::time(const std::string& name, const Operation& operation, Work work,
                       bool in_a_graph, double shipped_ms) {
  constexpr int kRepetitions = 5;
  const Work ceiling = ceiling_ ? *ceiling_ : ceiling_.emplace(measure_ceiling(*backend_, type_));
  const Index copies = in_a_graph && backend_->name() != "cpu" ? 20 : 1;
  const Operation timed =
      copies > 1 ? backend_->record(chain(std::vector(copies, operation))) : operation;
  timed();
  const double runs = 1e3 * seconds_ / kRepetitions / time_ms(*backend_, timed, 1);
  const auto measure = [&](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      state.SetIterationTime(time_ms(*backend_, timed, 1) / static_cast<double>(1000 * copies));
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), measure)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond)
      ->Repetitions(kRepetitions)
      ->Iterations(std::clamp<Index>(std::llround(runs), 1, kMaxRuns / copies / kRepetitions / 2));
  BestRun best;
  benchmark::RunSpecifiedBenchmarks(&best);
  benchmark::ClearRegisteredBenchmarks();

  std::string row = fmt::format("{:72} {:9.4f} ms", name, best.ms);
  row += shipped_ms > 0 ? fmt::format(" right, {:5.2f} x shipped", shipped_ms / best.ms)
                        : std::string(23, ' ');
  if (work.flops > 0) {
    row +=
        fmt::format(" {:7.0f} of {:.0f} GFLOP/s", work.flops / best.ms / 1e6, ceiling.flops / 1e9);
  } else if (work.bytes > 0) {
    row += fmt::format(" {:7.1f} of {:.0f} {}", work.bytes / best.ms / 1e6, ceiling.bytes / 1e9,
                       work.pairs > 0 ? "billion pairs/s" : "GB/s written");
  }
  fmt::print("{}\n", row);
  return best.ms;
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace vqmorph::lab
