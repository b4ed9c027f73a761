#include "pipeline/training/run_report.hpp"

#include <cmath>
#include <numeric>

#include "vq/outline.hpp"

namespace vqmorph {

io::Table history_table(const TrainResult& result, const NetworkConfig& network) {
  const std::vector<HistoryRow>& history = result.history;
  const auto reals = [&](const char* name, float StepRecord::* field) {
    return io::column_of<io::Reals>(name, history,
                                    [=](const HistoryRow& row) { return row.record.*field; });
  };
  io::Table table{io::counting_column("step", std::ssize(history)),
                  io::column_of<io::Reals>("loss", history, &HistoryRow::loss),
                  reals("mse", &StepRecord::error),
                  io::column_of<io::Reals>("validation_mse", history, [](const HistoryRow& row) {
                    return row.validation_mse.value_or(NAN);
                  })};
  if (network.quantised()) {
    table.insert(
        table.end(),
        {reals("latent_mse", &StepRecord::latent_error),
         reals("silhouette", &StepRecord::silhouette), reals("perplexity", &StepRecord::perplexity),
         io::column_of<io::Integers>("codes_used", history,
                                     [](const HistoryRow& row) { return row.record.codes_used; })});
  }
  // Released files have the contrastive loss in this place.
  std::vector<std::size_t> order(result.terms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(
      order, [&](std::size_t i) { return result.terms[i].name == "contrastive"; });
  for (const std::size_t i : order) {
    const Term& term = result.terms[i];
    io::Reals values;
    for (const HistoryRow& row : history) {
      values.push_back(term.value(row.record.terms.at(i), std::ssize(values)));
    }
    table.push_back({term.name + "_loss", std::move(values)});
  }
  return table;
}

io::Table profile_table(std::vector<LayerTime> layers) {
  LayerTime all{"total"};
  for (const LayerTime& layer : layers) {
    all.forward += layer.forward;
    all.input_gradient += layer.input_gradient;
    all.weight_gradient += layer.weight_gradient;
  }
  layers.push_back(all);
  return {io::column_of<io::Texts>("layer", layers, &LayerTime::layer),
          io::column_of<io::Reals>("forward_ms", layers, &LayerTime::forward),
          io::column_of<io::Reals>("input_gradient_ms", layers, &LayerTime::input_gradient),
          io::column_of<io::Reals>("weight_gradient_ms", layers, &LayerTime::weight_gradient),
          io::column_of<io::Reals>("total_ms", layers, &LayerTime::total),
          io::column_of<io::Reals>("percent", layers, [&](const LayerTime& layer) {
            return 100 * layer.total() / all.total();
          })};
}

io::Json run_summary(const RunIdentity& run, const TrainResult& result, const RunCounts& counts,
                     const Backend& backend, Dtype type, const std::string& model_checksum) {
  const Recipe& recipe = run.settings.recipe;
  const auto if_quantised = [&](auto value) {
    return recipe.network.quantised() ? io::Json(value) : io::Json();
  };
  return {{"creator", io::creator()},
          {"steps", recipe.schedule.steps},
          {"device", backend.name()},
          {"hardware", backend.description()},
          {"threads", run.threads},
          {"precision", name_of(type)},
          {"ms_per_step", result.ms_per_step},
          {"ms_per_pixel_per_epoch",
           result.ms_per_step /
               static_cast<double>(recipe.schedule.batch * recipe.network.stamp.count())},
          {"mse", result.validation.mse},
          {"perplexity", if_quantised(result.validation.codes.perplexity)},
          {"silhouette", if_quantised(result.selected.silhouette)},
          {"codes_used", if_quantised(counts.codes.used)},
          {"selected_step", result.selected.step},
          {"input_galaxies", counts.input},
          {"skipped_galaxies", counts.skipped},
          {"training_galaxies", counts.training},
          {"validation_galaxies", counts.validation},
          {"parameters", count_parameters(result.weights)},
          {"seed", recipe.seed},
          {"model_checksum", model_checksum},
          {"stamps_checksum", run.stamps_checksum},
          {"settings", as_json(run.settings)}};
}

io::Texts describe_model(const Recipe& recipe, const TrainResult& result, CodeUse codes) {
  const NetworkConfig& network = recipe.network;
  io::Texts lines{fmt::format("kept the model of step {}: validation mse {:.2e}",
                              result.selected.step, result.validation.mse)};
  if (!network.quantised()) {
    return lines;
  }
  const Index codebook = Outline(network).codebook;
  lines.front() += fmt::format(", silhouette {:.2f}, {} of {} codes in use",
                               result.selected.silhouette, codes.used, codebook);
  if (2 * codes.used <= codebook) {
    lines.push_back(fmt::format(
        "warning: the codebook has collapsed: {} of its {} codes are never chosen; try more "
        "`steps`, a smaller `codebook`{}",
        codebook - codes.used, codebook,
        recipe.losses.revive ? "" : " or `recipe` contrast, which revives them"));
  }
  return lines;
}

}  // namespace vqmorph
