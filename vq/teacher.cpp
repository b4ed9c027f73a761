#include "vq/teacher.hpp"

#include <numeric>

#include "base/traits.hpp"
#include "vq/descent.hpp"
#include "vq/encoding_networks.hpp"

namespace vqmorph {

Teacher::Teacher(Backend& backend, std::span<const float> stamps, std::span<const float> traits,
                 const NetworkConfig& network, const TrainConfig& config, Dtype type,
                 const Weights& start)
    : arena_(backend),
      parameters_(arena_, start, type),
      history_(arena_.zeros<StepRecord>(config.schedule.steps)),
      step_(backend) {
  const Index batch = config.schedule.batch;
  std::vector<std::int32_t> rows(traits.size() / kTraitCount);
  std::iota(rows.begin(), rows.end(), 0);
  const View<std::int32_t> order =
      arena_.zeros<std::int32_t>(round_up(config.schedule.steps * batch, std::ssize(rows)));
  backend.run(Shuffle{arena_.copy_of(rows), hash_combine(config.seed, "batches"), order});
  const View<TrainState> state = arena_.copy_of<TrainState>({TrainState()});
  const auto gather = [&](const char* name, std::span<const float> all, Index each) {
    const View<float> some = arena_.zeros<float>(batch * each);
    step_.add(name, Gather{arena_.share(all), each, order, state, some});
    return some;
  };
  const View<float> images = gather("batch/gather", stamps, network.stamp.count());
  const View<float> targets = gather("batch/targets", traits, kTraitCount);

  const FeatureMap input =
      plan_input(arena_, step_, network, images, type, random_views(config, state));
  const Network backbone(arena_, network.model->backbone(network), parameters_, input, true);
  const Network predictor(arena_, network.model->predictor(network), parameters_, backbone.output(),
                          true);
  const View<float> errors = arena_.zeros<float>(batch);
  const View<float> entropies = arena_.zeros<float>(batch);
  backbone.add_forward(step_);
  predictor.add_forward(step_);
  step_.add("loss/forward",
            PixelLoss{predictor.output().value, targets, 1 / static_cast<float>(targets.size),
                      state, errors, predictor.output().gradient, entropies});
  predictor.add_backward(step_);
  backbone.add_backward(step_);
  step_.join("sums/weight_gradient");
  step_.add("adam/update", scheduled_adam(parameters_, config.schedule, state));
  step_.add("loss/record",
            EndStep{errors, targets.size, {}, 0, {}, {}, false, history_, state, entropies});
}

Weights Teacher::run(const std::function<void(Index, double)>& observe) {
  constexpr Index kBetweenReports = 50;
  Backend& backend = arena_.backend();
  const Operation step = backend.record(step_);
  for (Index done = 0; done < history_.size;) {
    const Index count = std::min(kBetweenReports, history_.size - done);
    for (Index i = 0; i < count; ++i) {
      step();
    }
    double loss = 0;
    for (const StepRecord& record : backend.download(history_.slice(done, count))) {
      loss += record.cross_entropy / static_cast<double>(count);
    }
    require_finite(loss, done += count);
    observe(done, loss);
  }
  return parameters_.weights();
}

}  // namespace vqmorph
