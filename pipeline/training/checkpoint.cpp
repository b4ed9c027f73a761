#include "pipeline/training/checkpoint.hpp"

#include <algorithm>
#include <chrono>

#include "base/error.hpp"
#include "base/waiting.hpp"
#include "io/results/model_file.hpp"
#include "io/results/outputs.hpp"
#include "vq/outline.hpp"

namespace vqmorph {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainState, step, updates, overflow, clean_steps, loss_scale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, step, mse, silhouette)

namespace {

using nlohmann::json;

constexpr const char* kKind = "checkpoint";
/// A row of the history has these numbers, and then the terms.
constexpr Index kMeasurements = 6;

/// Without the loss, which the trainer works out again from the rest.
NamedArray pack_history(const std::vector<HistoryRow>& history) {
  NamedArray array{"history", {std::ssize(history), kMeasurements + kMaxTerms}, {}};
  for (const HistoryRow& row : history) {
    const StepRecord& r = row.record;
    array.values.insert(array.values.end(),
                        {r.error, r.latent_error, r.silhouette, r.perplexity,
                         static_cast<float>(r.codes_used), row.validation_mse.value_or(NAN)});
    array.values.insert(array.values.end(), r.terms.begin(), r.terms.end());
  }
  return array;
}

/// In format 1 a row had eight numbers, in which each kind of term had its own place.
std::vector<float> history_of_format_1(std::span<const float> old, const std::vector<Term>& terms) {
  const std::map<std::string, int> places{{"squared_error", 0},
                                          {"quantiser", 1},
                                          {"silhouette", 2},
                                          {"cross_entropy", 5},
                                          {"contrastive", 6}};
  std::vector<float> values;
  for (; old.size() >= 8; old = old.subspan(8)) {
    values.insert(values.end(), {old[0], old[1], old[2], old[3], old[4], old[7]});
    for (const Term& term : terms) {
      values.push_back(places.contains(term.name) ? old[places.at(term.name)] : NAN);
    }
    values.resize(values.size() + kMaxTerms - terms.size());
  }
  return values;
}

std::vector<HistoryRow> unpack_history(std::span<const float> values) {
  std::vector<HistoryRow> history;
  for (; values.size() >= kMeasurements + kMaxTerms;
       values = values.subspan(kMeasurements + kMaxTerms)) {
    history.push_back(
        {{values[0], values[1], values[2], values[3], static_cast<std::int32_t>(values[4])},
         0,
         std::isnan(values[5]) ? std::nullopt : std::optional(values[5])});
    std::ranges::copy(values.subspan(kMeasurements, kMaxTerms),
                      history.back().record.terms.begin());
  }
  return history;
}

std::string describe(const HistoryRow& row, const Trace& trace) {
  const std::string codes = trace.quantised ? fmt::format("  codes {}/{}", row.record.codes_used,
                                                          trace.quantised->codebook)
                                            : "";
  return fmt::format("loss {:.4f}{}  mse {:.2e}", row.loss, codes, row.record.error);
}

}  // namespace

void write_checkpoint(const io::Path& path, const Checkpoint& checkpoint) {
  const auto& [run, snapshot] = checkpoint;
  const TrainResult& so_far = snapshot.so_far;
  const Json record{{"settings", as_json(run.settings)},
                    {"sample", run.sample},
                    {"stamps_checksum", run.stamps_checksum},
                    {"hardware", run.hardware},
                    {"threads", run.threads},
                    {"state", Json(json(snapshot.state))},
                    {"selected", Json(json(so_far.selected))},
                    {"ms_per_step", so_far.ms_per_step}};
  io::ModelFile file{io::as_ascii(record), {pack_history(so_far.history)}};
  for (const auto& [prefix, weights] :
       {std::pair("latest.", &snapshot.weights), std::pair("selected.", &so_far.weights)}) {
    for (const NamedArray& array : *weights) {
      file.weights.push_back({fmt::format("{}{}", prefix, array.name), array.shape, array.values});
    }
  }
  for (int i = 0; const std::vector<float>& values : snapshot.running) {
    file.weights.push_back({fmt::format("running.{}", i++), {std::ssize(values)}, values});
  }
  io::Outputs::write_one({path, true},
                         [&](const io::Path& staged) { io::write_model(staged, file, kKind); });
}

std::optional<Checkpoint> read_checkpoint(const io::Path& path) {
  if (!std::filesystem::exists(path)) {
    return std::nullopt;
  }
  io::ModelFile file = io::read_model(path, kKind);
  Checkpoint checkpoint;
  auto& [run, snapshot] = checkpoint;
  TrainResult& so_far = snapshot.so_far;
  try {
    const Json record = Json::parse(file.settings);
    run = {settings_from(record.at("settings"), path), record.at("sample"),
           record.at("stamps_checksum"), record.at("hardware"), record.at("threads")};
    snapshot.state = json(record.at("state"));
    so_far.selected = json(record.at("selected"));
    so_far.ms_per_step = record.at("ms_per_step");
  } catch (const json::exception& error) {
    fail("{}: the checkpoint's record cannot be read: {}", path.string(), error.what());
  }
  const Outline outline(run.settings.recipe.network, run.settings.recipe);
  for (const Declaration& wanted : outline.parameters) {
    for (const auto& [prefix, weights] :
         {std::pair("latest.", &snapshot.weights), std::pair("selected.", &so_far.weights)}) {
      const auto found = std::ranges::find(file.weights, fmt::format("{}{}", prefix, wanted.name),
                                           &NamedArray::name);
      if (found != file.weights.end()) {
        weights->push_back({wanted.name, found->shape, std::move(found->values)});
      }
    }
  }
  const auto named = [&](const std::string& name) {
    return std::ranges::find(file.weights, name, &NamedArray::name);
  };
  for (auto found = named("running.0"); found != file.weights.end();
       found = named(fmt::format("running.{}", snapshot.running.size()))) {
    snapshot.running.push_back(std::move(found->values));
  }
  if (const auto found = named("history"); found != file.weights.end()) {
    const bool old = found->shape.size() == 2 && found->shape[1] == 8;
    so_far.history =
        unpack_history(old ? history_of_format_1(found->values, outline.terms) : found->values);
  }
  return checkpoint;
}

std::string change_from(const ModelSettings& settings, const std::string& stamps,
                        const RunIdentity& run) {
  const std::string changes = io::differences(as_json(settings), as_json(run.settings));
  if (!changes.empty()) {
    return "it has " + changes;
  }
  return stamps == run.stamps_checksum ? "" : "it was trained on other images";
}

void require_resumable(const io::Path& place, const Checkpoint& earlier, const RunIdentity& run,
                       const Observer& observer) {
  const std::string change = change_from(earlier.run.settings, earlier.run.stamps_checksum, run);
  if (!change.empty()) {
    fail("the run in {} cannot be resumed: {}; `force` without `resume` starts again",
         place.string(), change);
  }
  observer.note("resuming after step {}", earlier.snapshot.state.step);
  if (earlier.run.hardware != run.hardware || earlier.run.threads != run.threads) {
    observer.note("it began on {} with {} threads, so its rounding may change",
                  earlier.run.hardware, earlier.run.threads);
  }
}

TrainResult run_with_checkpoints(Trainer& trainer, const RunIdentity& run,
                                 std::optional<Snapshot> earlier,
                                 const Checkpointing& checkpointing, const char* task,
                                 const Observer& observer) {
  using Clock = std::chrono::steady_clock;
  const Index steps = run.settings.recipe.schedule.steps;
  Index saved = earlier ? earlier->state.step : 0;
  if (earlier) {
    trainer.restore(std::move(*earlier));
  }
  const std::chrono::duration<double> interval(checkpointing.seconds);
  auto due = Clock::now() + interval;
  const auto save = [&](Index step) {
    const auto start = Clock::now();
    const std::string failure =
        failure_of([&] { write_checkpoint(checkpointing.path, {run, trainer.snapshot()}); });
    if (!failure.empty()) {
      fail("{}{}", failure, saved > 0 ? fmt::format("; `resume` goes on from step {}", saved) : "");
    }
    saved = step;
    // On a slow disk, saving must not crowd out training.
    due = Clock::now() +
          std::max<std::chrono::duration<double>>(interval, 10 * (Clock::now() - start));
  };
  const auto after_steps = [&](std::span<const HistoryRow> history) {
    const Index step = std::ssize(history);
    adapt_waiting();
    observer.on_progress({task, step, steps, describe(history.back(), trainer.model().trace)});
    const bool stop = observer.cancelled();
    if (!checkpointing.path.empty() && (stop || step == steps || Clock::now() >= due)) {
      save(step);
    }
    if (stop) {
      observer.note("stopped at step {} of {}{}", step, steps,
                    saved == step ? "; the same again with `resume` goes on" : "");
      throw Cancelled();
    }
  };
  observer.report({task, saved, steps});
  TrainResult result;
  observer.uninterrupted([&] { result = trainer.run(after_steps); });
  return result;
}

}  // namespace vqmorph
