#include <benchmark/benchmark.h>

#include <exception>
#include <list>
#include <utility>

#include "bench/devices.hpp"
#include "bench/suites/suite.hpp"
#include "kernels/timing.hpp"

namespace vqmorph::bench {

void Suite::add(const std::string& name, Work work, Setup setup, bool in_a_graph) {
  const auto run = [=, this, setup = std::move(setup)](benchmark::State& state) {
    const Work ceiling = ceiling_ ? *ceiling_ : ceiling_.emplace(measure_ceiling(*backend_));
    Arena arena(*backend_);
    const Index copies = on_gpu() && in_a_graph ? 20 : 1;
    Operation operation = setup(arena);
    if (copies > 1) {
      operation = backend_->record(chain(std::vector(copies, operation)));
    }
    if (in_a_graph) {
      time_ms(*backend_, operation, 2);
    }
    double seconds = 0;
    for ([[maybe_unused]] const auto iteration : state) {
      const double elapsed = time_ms(*backend_, operation, 1) / static_cast<double>(1000 * copies);
      state.SetIterationTime(elapsed);
      seconds += elapsed;
    }
    const double rate = static_cast<double>(state.iterations()) / seconds;
    if (work.flops > 0) {
      state.counters["GFLOP/s"] = work.flops * rate / 1e9;
      state.counters["ceiling"] = ceiling.flops / 1e9;
    } else {
      state.counters["GB/s"] = work.bytes * rate / 1e9;
      state.counters["ceiling"] = ceiling.bytes / 1e9;
    }
    if (work.pairs > 0) {
      state.counters["pairs/s"] = work.pairs * rate;
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what it registers.
  benchmark::RegisterBenchmark((backend_->name() + "/" + name).c_str(), run)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond)
      ->MinTime(on_gpu() ? 0.002 : 0.3);
}

}  // namespace vqmorph::bench

int main(int argc, char** argv) try {
  using namespace vqmorph::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  const auto backends = open_backends();
  std::list<Suite> suites;
  for (const auto& backend : backends) {
    add_network_benchmarks(suites.emplace_back(*backend));
    add_clustering_benchmarks(suites.back());
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "benchmarks: " << error.what() << '\n';
  return 1;
}
