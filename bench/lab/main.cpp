// Checks each variant against the shipped kernel and, if it is right, times the two.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>

#include "bench/devices.hpp"
#include "bench/lab/results.hpp"
#include "bench/lab/timing.hpp"
#include "bench/lab/workloads.hpp"
#include "io/text.hpp"
#include "kernels/variants.hpp"

namespace vqmorph::lab {
namespace {

struct Lab {
  [[nodiscard]] bool wants(const std::string& name) const {
    return std::ranges::all_of(words, [whole = io::lower(name)](const std::string& word) {
      return whole.find(io::lower(word)) != std::string::npos;
    });
  }

  void examine(Backend& backend, Stopwatch& stopwatch, const Case& found) {
    const auto name_with = [&](const std::string& variant) {
      return fmt::format("{}/{}/{}/{}", name_of(found.spec), backend.name(), variant, found.where);
    };
    std::vector<const KernelVariant*> variants;
    for (const KernelVariant& variant : kernel_variants()) {
      if (variant.device == backend.name() && variant.operation == name_of(found.spec) &&
          wants(name_with(variant.name))) {
        variants.push_back(&variant);
      }
    }
    if (variants.empty() && !wants(name_with("shipped"))) {
      return;
    }
    const Referee referee(backend, found.spec, found.shipped);
    const Work work = work_of(found.spec, referee.bytes());
    const bool in_a_graph =
        found.where.find('/') != std::string::npos || found.where.starts_with("codebook");
    const double shipped_ms = stopwatch.time(name_with("shipped"), found.shipped, work, in_a_graph);
    ++timed;
    for (const KernelVariant* variant : variants) {
      const Operation planned = variant->plan_on(backend, found.spec);
      if (!planned) {
        continue;
      }
      if (const std::string fault = referee.fault_of(planned); !fault.empty()) {
        fmt::print("{:72} WRONG: {}\n", name_with(variant->name), fault);
        ++wrong;
      } else {
        stopwatch.time(name_with(variant->name), planned, work, in_a_graph, shipped_ms);
        ++right;
      }
    }
  }

  void run_on(const std::shared_ptr<Backend>& backend) {
    Workloads work{changes.applied_to(default_recipe())};
    work.type = work.recipe.precision == "fp32" ? Dtype::kF32 : backend->fastest_type();
    work.galaxies = backend->name() == "cpu" ? 4096 : 16384;
    Stopwatch stopwatch(*backend, work.type, seconds);
    for_each_case(backend, work, [&](const Case& found) { examine(*backend, stopwatch, found); });
    const auto name_of_whole = [&](const std::string& job) {
      return fmt::format("Whole/{}/shipped/{}", backend->name(), job);
    };
    for_each_whole(
        *backend, work, [&](const std::string& job) { return wants(name_of_whole(job)); },
        [&](const std::string& job, const Operation& whole) {
          stopwatch.time(name_of_whole(job), whole, {}, false);
          ++timed;
        });
  }

  std::vector<std::string> words;
  RecipeChanges changes{.name = "paper"};
  double seconds = 0.15;
  int timed = 0;
  int right = 0;
  int wrong = 0;
};

}  // namespace
}  // namespace vqmorph::lab

int main(int argc, char** argv) try {
  vqmorph::lab::Lab lab;
  CLI::App app("Checks and times kernels, at the shapes that a recipe uses.", "kernel_lab");
  app.add_option("WORD", lab.words,
                 "Only rows whose OPERATION/DEVICE/VARIANT/PLACE holds each word");
  app.add_option("--recipe", lab.changes.name, "A built-in recipe or a YAML file")
      ->capture_default_str();
  app.add_option("--precision", lab.changes.precision, "auto or fp32");
  app.add_option("--seconds", lab.seconds, "To spend on each row")
      ->check(CLI::Range(1e-3, 60.0))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  for (auto& backend : vqmorph::bench::open_backends()) {
    lab.run_on(std::move(backend));
  }
  fmt::print("{} shipped kernels timed; of variants, {} right and {} wrong\n", lab.timed, lab.right,
             lab.wrong);
  return lab.timed > 0 && lab.wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "kernel_lab: " << error.what() << '\n';
  return 1;
}
