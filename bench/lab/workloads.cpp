#include "bench/lab/workloads.hpp"

#include <bit>

#include "bench/random_data.hpp"
#include "cluster/linkage.hpp"
#include "kernels/packed_codes.hpp"
#include "kernels/wrapped_backend.hpp"
#include "measure/psf.hpp"
#include "sim/mock.hpp"
#include "vq/encoder.hpp"
#include "vq/test_examples.hpp"
#include "vq/trainer.hpp"

namespace vqmorph::lab {
namespace {

/// Hands each operation to `visit` before it first runs. Of a kind that has no names, as the many
/// tiles of a tree, only the first of each order of size is handed over.
class Watched final : public WrappedBackend {
 public:
  Watched(std::shared_ptr<Backend> inner, std::function<void(const Case&)> visit)
      : WrappedBackend(
            [this](Backend& real, const OperationSpec& spec) { return watch(real, spec); },
            std::move(inner)),
        visit_(std::move(visit)) {}

  Operation record(Operation sequence) override { return sequence; }

  Operation label(const std::string& name, Operation operation) override {
    if (latest_) {
      std::exchange(latest_, nullptr)->where += '/' + name;
    }
    return operation;
  }

  std::string job;

 private:
  Operation watch(Backend& real, const OperationSpec& spec) {
    latest_ = std::make_shared<Case>(Case{job, spec, real.plan(spec)});
    std::uint64_t size = 0;
    if (const auto* tile = std::get_if<ClosePairs>(&spec)) {
      latest_->where += fmt::format("={}x{}", tile->rows.galaxies(), tile->columns.galaxies());
      size = tile->rows.galaxies() * tile->columns.galaxies();
    }
    return [this, own = latest_,
            kind = fmt::format("{} {}", name_of(spec), std::bit_width(size) / 4)] {
      const bool named = own->where.find('/') != std::string::npos;
      if (seen_.emplace(named ? own->where : job, kind).second) {
        visit_(*own);
      }
      own->shipped();
    };
  }

  std::function<void(const Case&)> visit_;
  std::shared_ptr<Case> latest_;
  std::set<std::pair<std::string, std::string>> seen_;
};

/// A trainer on made-up galaxies.
struct Rehearsal {
  Rehearsal(Backend& backend, const Workloads& work)
      : examples(work.recipe.network, 2 * work.recipe.schedule.batch, false, random),
        weights(test_weights(work.recipe.network, random)),
        trainer(backend, examples, work.recipe.network, config_of(work.recipe), work.type,
                weights) {}

  static TrainConfig config_of(TrainConfig config) {
    config.schedule.steps = kMaxRuns;
    config.selection.validation = 0;
    return config;
  }

  Random random{1};
  TestExamples examples;
  Weights weights;
  Trainer trainer;
};

void prepare_images(Backend& backend, const Workloads& work) {
  Random random(1);
  std::vector<Image> images(work.images);
  std::vector<GalaxyBatch::Entry> entries;
  for (Image& image : images) {
    image = bright_mock(random).image;
    entries.push_back({.image = &image, .psf = psf_of({.seeing = 2})});
  }
  GalaxyBatch batch(backend);
  batch.standardise(entries, style_of(work.recipe.preprocessing), {work.recipe.network.stamp.side});
  batch.measure(entries);
}

}  // namespace

void for_each_case(const std::shared_ptr<Backend>& backend, const Workloads& work,
                   const std::function<void(const Case&)>& visit) {
  Watched watched(backend, visit);
  watched.job = "train";
  const Rehearsal rehearsal(watched, work);
  rehearsal.trainer.step()();
  if (work.recipe.network.quantised()) {
    watched.job = "encode";
    Encoder encoder(watched, work.recipe.network, rehearsal.weights);
    const Encoder::Pass& pass = encoder.pass(encoder.batch());
    pass.batch.load(watched, rehearsal.examples, std::array{0, 1, 2, 3, 4, 5, 6});
    pass.forward();
  }
  watched.job = "prepare";
  prepare_images(watched, work);
  watched.job = "ward";
  link(watched, bench::random_codes(work.galaxies, 16), Linkage::kWard);
  for (const Index codebook : work.codebooks) {
    watched.job = fmt::format("codebook={}", codebook);
    Arena arena(*backend);
    watched.run(bench::random_quantise(arena, work.latents, codebook, work.type));
    // Few enough that one-hot codes fit in 2 GiB.
    const Index galaxies = std::min<Index>(work.galaxies, (1 << 24) / codebook);
    const PackedCodes packed(*backend, bench::random_codes(galaxies, codebook));
    watched.run(packed.tile(1, galaxies - 1, galaxies,
                            arena.zeros<std::uint8_t>(galaxies * packed.stride())));
  }
}

void for_each_whole(Backend& backend, const Workloads& work,
                    const std::function<bool(const std::string&)>& wanted,
                    const std::function<void(const std::string&, const Operation&)>& visit) {
  if (wanted("step")) {
    const Rehearsal rehearsal(backend, work);
    visit("step", backend.record(rehearsal.trainer.step()));
  }
  for (const Index galaxies : {4000, 20'000}) {
    if (const std::string name = fmt::format("ward={}", galaxies); wanted(name)) {
      visit(name, [&, codes = bench::random_codes(galaxies, 16)] {
        link(backend, codes, Linkage::kWard);
      });
    }
  }
}

}  // namespace vqmorph::lab
