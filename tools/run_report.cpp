#include "tools/run_report.hpp"

#include <cmath>

namespace vqmorph {

io::Table history_table(const std::vector<HistoryRow>& history, const NetworkConfig& network) {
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
  if (network.contrastive()) {
    table.push_back(reals("contrastive_loss", &StepRecord::pair_loss));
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

}  // namespace vqmorph
