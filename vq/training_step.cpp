#include "vq/training_step.hpp"

namespace vqmorph {

TrainingStep::TrainingStep(Backend& backend, const NetworkConfig& network,
                           const TrainConfig& training, const Weights& weights, Dtype type,
                           double variance, bool teaching)
    : arena(backend),
      parameters(arena, weights, type),
      tape(variables_of(network, training.losses), arena, parameters),
      history(arena.zeros<StepRecord>(training.schedule.steps)),
      forward(backend),
      backward(backend),
      update(backend),
      score(backend) {
  // A pixel's gradient is near 1e-5, where fp16 has few bits left.
  const bool scale_loss = type == Dtype::kF16;
  tape.state = arena.copy_of<TrainState>({{.loss_scale = scale_loss ? 256.F : 1.F}});
  trace = teaching ? trace_teaching(tape, network, training)
                   : trace_training(tape, network, training, variance);
  tape.plan_forward(forward);
  tape.plan_backward(&backward);

  const Schedule& schedule = training.schedule;
  Adam adam = parameters.make_adam(static_cast<float>(schedule.learning_rate), tape.state);
  adam.anneal_steps = schedule.cosine ? static_cast<std::int32_t>(schedule.steps) : 0;
  adam.weight_decay = static_cast<float>(schedule.weight_decay);
  update.add("adam/update", adam);
  tape.running.insert(tape.running.end(), {adam.mean, adam.variance});

  const Objective& objective = trace.objective;
  EndStep end{.error = {objective.errors, objective.target.size},
              .silhouette = silhouette = objective.silhouette,
              .scale_loss = scale_loss,
              .history = history,
              .state = tape.state};
  std::ranges::transform(objective.terms, end.terms.begin(), &Term::mean);
  if (trace.quantised) {
    end.latent_error = trace.quantised->latent_error;
    end.codes = trace.quantised->codes;
    end.codebook = trace.quantised->codebook;
    if (!silhouette) {
      const Silhouette scored = scoring(tape, *trace.quantised);
      score.add("silhouette/forward", scored);
      silhouette = scored.score;
    }
  }
  update.add("loss/record", end);
}

double TrainingStep::loss_of(const StepRecord& record, Index step) const {
  double loss = 0;
  for (std::size_t i = 0; const Term& term : trace.objective.terms) {
    loss += term.weight * term.value(record.terms.at(i++), step);
  }
  return loss;
}

}  // namespace vqmorph
