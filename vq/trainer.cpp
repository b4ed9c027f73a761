#include "vq/trainer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/error.hpp"
#include "base/random.hpp"
#include "vq/encoder.hpp"
#include "vq/outline.hpp"

namespace vqmorph {
namespace {

using Clock = std::chrono::steady_clock;

/// One batch's silhouette is mostly noise.
constexpr Index kSmoothingSteps = 100;
/// Enough to rank checkpoints, without letting a large validation set slow the run.
constexpr Index kCheckGalaxies = 2048;
/// Enough to know the mean latent to 2% of its scatter.
constexpr Index kCentringGalaxies = 4096;
/// These build kernels and capture the graph, so they are not timed.
constexpr Index kWarmUpSteps = 2;
constexpr double kMsBetweenReports = 200;

/// Over the recent steps at which it was measured. The last step is one.
double smoothed_silhouette(std::span<const HistoryRow> history) {
  double sum = 0;
  double count = 0;
  for (const HistoryRow& row : history.last(std::min(kSmoothingSteps, std::ssize(history)))) {
    if (!std::isnan(row.record.silhouette)) {
      sum += row.record.silhouette;
      ++count;
    }
  }
  return sum / count;
}

void require_finite(double loss, Index step) {
  if (!std::isfinite(loss)) {
    fail("the loss became {} at step {}; try a lower `learning_rate`",
         std::isnan(loss) ? "NaN" : "infinite", step);
  }
}

}  // namespace

Trainer::Trainer(Backend& backend, const Examples& examples, const NetworkConfig& network,
                 const TrainConfig& config, Dtype type, const Weights& start)
    : examples_(examples),
      network_(network),
      config_(config),
      split_(split_galaxies(std::ssize(examples.stamps) / network.stamp.count(), config)),
      variance_(examples.targets.empty()
                    ? pixel_variance(examples.stamps, network.stamp, split_.training)
                    : 1),
      model_(backend, network, config,
             start.empty() ? initial_weights(network, config.seed) : start, type, variance_,
             !examples.targets.empty()),
      step_(backend) {
  Arena& arena = model_.arena;
  const View<std::int32_t> order = arena.zeros<std::int32_t>(
      round_up(config.schedule.steps * config.schedule.batch, std::ssize(split_.training)));
  backend.run(Shuffle{arena.copy_of(split_.training), hash_combine(config.seed, "batches"), order});
  const Batch& batch = model_.trace.batch;
  for (const auto& [to, from] : {std::pair(batch.stamps, examples.stamps),
                                 {batch.numbers, examples.numbers},
                                 {batch.targets, examples.targets}}) {
    if (to) {
      step_.add("batch/gather", Gather{arena.share(from), to.size / batch.rows, order,
                                       model_.tape.state, to, batch.rows / config.schedule.batch});
    }
  }
  for (const Program* part : {&model_.forward, &model_.backward, &model_.update}) {
    step_.append(*part);
  }
}

void Trainer::advance(const Operation& step, Index count, std::vector<HistoryRow>& history) {
  for (Index i = 0; i < count; ++i) {
    step();
  }
  for (const StepRecord& record :
       model_.arena.backend().download(model_.history.slice(std::ssize(history), count))) {
    history.push_back({record, model_.loss_of(record, std::ssize(history)), {}});
    require_finite(history.back().loss, std::ssize(history));
  }
}

Snapshot Trainer::snapshot() const {
  Backend& backend = model_.arena.backend();
  Snapshot snapshot{
      result_, model_.parameters.weights(), {}, backend.download(model_.tape.state)[0]};
  for (const View<float> array : model_.tape.running) {
    snapshot.running.push_back(backend.download(array));
  }
  return snapshot;
}

void Trainer::restore(Snapshot snapshot) {
  const auto same_shapes = [own = model_.parameters.weights()](const Weights& other) {
    return std::ranges::equal(own, other, [](const NamedArray& a, const NamedArray& b) {
      return a.name == b.name && a.shape == b.shape;
    });
  };
  TrainResult& so_far = snapshot.so_far;
  if (snapshot.state.step != std::ssize(so_far.history) ||
      snapshot.state.step > config_.schedule.steps || !same_shapes(snapshot.weights) ||
      (so_far.selected.step > 0 && !same_shapes(so_far.weights)) ||
      !std::ranges::equal(
          model_.tape.running, snapshot.running,
          [](View<float> own, const auto& other) { return own.size == std::ssize(other); })) {
    fail("the checkpoint does not fit this network");
  }
  Backend& backend = model_.arena.backend();
  model_.parameters.set_weights(snapshot.weights);
  for (std::size_t i = 0; i < snapshot.running.size(); ++i) {
    backend.upload(model_.tape.running[i], snapshot.running[i]);
  }
  backend.upload(model_.tape.state, std::span(&snapshot.state, 1));
  for (Index step = 0; HistoryRow& row : so_far.history) {
    row.loss = model_.loss_of(row.record, step++);
  }
  result_ = std::move(so_far);
}

TrainResult Trainer::run(const Callback& observe) {
  const Operation step = model_.arena.backend().record(step_);
  const auto check_rows =
      std::span(split_.validation).first(std::min(kCheckGalaxies, std::ssize(split_.validation)));
  ModelSelection selection(config_, model_.trace.objective.penalty_start);
  TrainResult& result = result_;
  selection.restore(result.selected);
  std::vector<HistoryRow>& history = result.history;
  const Index first = std::ssize(history);
  Index timed_steps = std::max<Index>(first - kWarmUpSteps, 0);
  double timed_ms = result.ms_per_step * static_cast<double>(timed_steps);
  Index burst = 1;
  for (Index done = first; done < config_.schedule.steps;) {
    const Index check = selection.next_check(done);
    const Index count = std::min(burst, check - done);
    const auto start = Clock::now();
    advance(step, count, history);
    const double ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    done += count;
    if (done > first + kWarmUpSteps) {
      timed_ms += ms;
      timed_steps += count;
      // From the latest steps alone: the run may have moved to a slower machine.
      burst = static_cast<Index>(std::ceil(kMsBetweenReports * static_cast<double>(count) / ms));
    }
    result.ms_per_step = timed_steps > 0 ? timed_ms / static_cast<double>(timed_steps) : ms;
    if (done == check) {
      if (!model_.score.entries().empty()) {
        model_.score();
        history.back().record.silhouette = step_.backend().download(model_.silhouette)[0];
      }
      const double mse = validate(model_, examples_, check_rows).mse;
      require_finite(mse, done);
      history.back().validation_mse = static_cast<float>(mse);
      if (selection.offer({done, mse, smoothed_silhouette(history)})) {
        result.selected = selection.best();
        result.weights = model_.parameters.weights();
      }
    }
    observe(history);
  }

  model_.parameters.set_weights(result.weights);
  result.validation = validate(model_, examples_, split_.validation);
  result.terms = model_.trace.objective.terms;
  if (!model_.tape.centred.empty()) {
    Encoder::centre(
        model_.arena.backend(), network_, result.weights, examples_,
        std::span(split_.training).first(std::min(kCentringGalaxies, std::ssize(split_.training))));
  }
  return std::move(result);
}

}  // namespace vqmorph
