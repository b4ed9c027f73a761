// Encodes and measures on one thread, and prints the share of the process's CPU time that is in
// operations of the back end, all of which a GPU can take.
// Usage: encode_share OUTPUT INPUT...
#include <ctime>
#include <iostream>
#include <map>

#include "pipeline/encoding/codes_builder.hpp"
#include "tests/support/wrapped_backend.hpp"

namespace vqmorph {
namespace {

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

const char* part_of(const OperationSpec& spec) {
  if (std::holds_alternative<Standardise>(spec)) {
    return "stamps";
  }
  return std::holds_alternative<Measure>(spec) ? "measurements" : "network";
}

void report(const io::Path& output, const std::vector<io::Path>& inputs) {
  const ScopedThreads one(1);
  std::map<std::string, double> seconds;
  test::WrappedBackend timed([&](Backend& cpu, const OperationSpec& spec) -> Operation {
    double& total = seconds[part_of(spec)];
    return [&total, operation = cpu.plan(spec)] {
      total -= seconds_on(CLOCK_THREAD_CPUTIME_ID);
      operation();
      total += seconds_on(CLOCK_THREAD_CPUTIME_ID);
    };
  });
  const Model model = Model::load(kBuiltin);
  const ImageSource images({inputs});
  Engine engine(timed, model.recipe(), model.weights());
  CodesBuilder(engine, model, images, {}).build(Observer()).save({output, true});
  const double whole = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  for (const auto& [name, own] : seconds) {
    std::cout << name << ' ' << own / whole << '\n';
  }
}

}  // namespace
}  // namespace vqmorph

int main(int argc, char** argv) try {
  if (argc < 3) {
    vqmorph::fail("usage: encode_share OUTPUT INPUT...");
  }
  vqmorph::report(argv[1], {argv + 2, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "encode_share: " << error.what() << '\n';
  return 1;
}
