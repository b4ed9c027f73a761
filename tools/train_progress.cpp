#include "tools/train_progress.hpp"

#include <chrono>

#include "base/error.hpp"
#include "io/signals.hpp"

namespace vqmorph {
namespace {

using Clock = std::chrono::steady_clock;

std::string describe(const HistoryRow& row, const NetworkConfig& network) {
  const std::string codes =
      network.quantised() ? fmt::format("  codes {}/{}", row.record.codes_used, network.codebook)
                          : "";
  return fmt::format("loss {:.4f}{}  mse {:.2e}", row.loss, codes, row.record.error);
}

}  // namespace

TrainResult train_with_checkpoints(Trainer& trainer, const RunIdentity& run,
                                   std::optional<Snapshot> earlier, const CommonOptions& common,
                                   double seconds) {
  const Index steps = run.settings.training.steps;
  Index saved = earlier ? earlier->state.step : 0;
  if (earlier) {
    trainer.restore(std::move(*earlier));
  }
  const io::DeferredSignals signals;
  std::optional<Progress> progress(std::in_place, common.console, "training", steps, saved);
  auto due = Clock::now() + std::chrono::duration<double>(seconds);
  const auto save = [&](Index step) {
    const auto start = Clock::now();
    try {
      write_checkpoint(common.output, {run, trainer.snapshot()});
    } catch (const std::runtime_error& error) {
      fail("{}{}", error.what(),
           saved > 0 ? fmt::format("; --resume goes on from step {}", saved) : "");
    }
    saved = step;
    // On a slow disk, saving must not crowd out training.
    const std::chrono::duration<double> cost = Clock::now() - start;
    due = Clock::now() + std::max(std::chrono::duration<double>(seconds), 10 * cost);
  };
  return trainer.run([&](std::span<const HistoryRow> history) {
    const Index step = std::ssize(history);
    progress->update(step, describe(history.back(), run.settings.network));
    if (step == steps || Clock::now() >= due || io::DeferredSignals::arrived()) {
      save(step);
    }
    if (saved == step && io::DeferredSignals::arrived()) {
      progress.reset();
      common.console.note(fmt::format(
          "stopped at step {} of {}; the same command with --resume goes on", step, steps));
      fail("interrupted");  // Seen only if the signal, when it is delivered, is ignored.
    }
  });
}

}  // namespace vqmorph
