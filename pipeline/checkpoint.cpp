#include "pipeline/checkpoint.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/results/model_file.hpp"
#include "io/results/outputs.hpp"
#include "vq/architecture.hpp"

namespace vqmorph {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainState, step, updates, overflow, clean_steps, loss_scale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, step, mse, silhouette)

namespace {

using nlohmann::json;

constexpr const char* kKind = "checkpoint";
constexpr Index kRecordLength = 8;

/// Without the loss, which the trainer works out again from the rest.
NamedArray pack_history(const std::vector<HistoryRow>& history) {
  NamedArray array{"history", {std::ssize(history), kRecordLength}, {}};
  for (const HistoryRow& row : history) {
    const StepRecord& r = row.record;
    array.values.insert(array.values.end(), {r.error, r.latent_error, r.silhouette, r.perplexity,
                                             static_cast<float>(r.codes_used), r.cross_entropy,
                                             r.pair_loss, row.validation_mse.value_or(NAN)});
  }
  return array;
}

std::vector<HistoryRow> unpack_history(std::span<const float> values) {
  std::vector<HistoryRow> history;
  for (; values.size() >= kRecordLength; values = values.subspan(kRecordLength)) {
    history.push_back({{values[0], values[1], values[2], values[3],
                        static_cast<std::int32_t>(values[4]), values[5], values[6]},
                       0,
                       std::isnan(values[7]) ? std::nullopt : std::optional(values[7])});
  }
  return history;
}

}  // namespace

void write_checkpoint(const io::Path& folder, const Checkpoint& checkpoint) {
  const auto& [run, snapshot] = checkpoint;
  const TrainResult& so_far = snapshot.so_far;
  const json record{{"settings", as_json(run.settings)},
                    {"sample", run.sample},
                    {"stamps_checksum", run.stamps_checksum},
                    {"hardware", run.hardware},
                    {"threads", run.threads},
                    {"state", snapshot.state},
                    {"selected", so_far.selected},
                    {"ms_per_step", so_far.ms_per_step}};
  io::ModelFile file{record.dump(), {pack_history(so_far.history)}};
  for (const auto& [prefix, weights] :
       {std::pair("latest.", &snapshot.weights), std::pair("selected.", &so_far.weights)}) {
    for (const NamedArray& array : *weights) {
      file.weights.push_back({fmt::format("{}{}", prefix, array.name), array.shape, array.values});
    }
  }
  for (int i = 0; const std::vector<float>& values : snapshot.running) {
    file.weights.push_back({fmt::format("running.{}", i++), {std::ssize(values)}, values});
  }
  io::Outputs::write_one({folder / kCheckpointName, true},
                         [&](const io::Path& path) { io::write_model(path, file, kKind); });
}

std::optional<Checkpoint> read_checkpoint(const io::Path& folder) {
  const io::Path path = folder / kCheckpointName;
  if (!std::filesystem::exists(path)) {
    return std::nullopt;
  }
  io::ModelFile file = io::read_model(path, kKind);
  Checkpoint checkpoint;
  auto& [run, snapshot] = checkpoint;
  TrainResult& so_far = snapshot.so_far;
  try {
    const json record = json::parse(file.settings);
    run = {settings_from(record.at("settings"), path), record.at("sample"),
           record.at("stamps_checksum"), record.at("hardware"), record.at("threads")};
    snapshot.state = record.at("state");
    so_far.selected = record.at("selected");
    so_far.ms_per_step = record.at("ms_per_step");
  } catch (const json::exception& error) {
    fail("{}: the checkpoint's record cannot be read: {}", path.string(), error.what());
  }
  for (const NamedArray& wanted : initial_weights(run.settings.recipe.network, 0)) {
    for (const auto& [prefix, weights] :
         {std::pair("latest.", &snapshot.weights), std::pair("selected.", &so_far.weights)}) {
      const auto found = std::ranges::find(file.weights, fmt::format("{}{}", prefix, wanted.name),
                                           &NamedArray::name);
      if (found != file.weights.end()) {
        weights->push_back({wanted.name, found->shape, std::move(found->values)});
      }
    }
  }
  for (NamedArray& array : file.weights) {  // In order of name.
    if (array.name.starts_with("running.")) {
      snapshot.running.push_back(std::move(array.values));
    } else if (array.name == "history") {
      so_far.history = unpack_history(array.values);
    }
  }
  return checkpoint;
}

}  // namespace vqmorph
