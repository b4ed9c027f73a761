#include "pipeline/encoding/engine.hpp"

#include <omp.h>
#include <unistd.h>

#include "base/error.hpp"
#include "pipeline/encoding/preparing_check.hpp"
#include "vq/self_check.hpp"

namespace vqmorph {

std::unique_ptr<Engine> Engine::open(const Recipe& recipe, const Weights& weights,
                                     const Compute& compute, int turn) {
  std::unique_ptr<Engine> engine;
  const auto trial = [&](Backend& gpu) {
    auto tried = std::make_unique<Engine>(gpu, recipe, weights);
    check_encoding(tried->encoder, recipe.network, weights);
    check_preparing(gpu, recipe);
    engine = std::move(tried);
  };
  DeviceChoice choice = open_device(compute, trial, turn);
  if (!engine) {
    engine = std::make_unique<Engine>(*choice.backend, recipe, weights);
  }
  engine->device = std::move(choice);
  return engine;
}

std::shared_ptr<Engine> Engines::borrow(const Recipe& recipe, const Weights& weights,
                                        Compute compute) {
  constexpr std::size_t kMaxIdle = 8;
  compute.threads = omp_get_max_threads();
  std::unique_ptr<Engine> engine;
  {
    const std::scoped_lock lock(mutex_);
    abandon_inherited_gpus();
    const auto found = std::ranges::find(idle_, compute, &Idle::compute);
    if (found != idle_.end()) {
      engine = std::move(found->engine);
      idle_.erase(found);
    }
  }
  if (!engine) {
    engine = Engine::open(recipe, weights, compute);
  }
  return {engine.release(), [this, compute](Engine* used) {
            Idle idle{compute, getpid(), std::unique_ptr<Engine>(used)};
            // A GPU that has failed is not kept.
            if (failure_of([&] { used->batch.rest(); }).empty()) {
              const std::scoped_lock lock(mutex_);
              idle_.erase(idle_.begin(), idle_.begin() + (idle_.size() == kMaxIdle ? 1 : 0));
              idle_.push_back(std::move(idle));
            }
          }};
}

Engines::~Engines() { abandon_inherited_gpus(); }

/// A forked process can neither use its parent's GPU nor free anything on it.
void Engines::abandon_inherited_gpus() {
  std::erase_if(idle_, [](Idle& idle) {
    return idle.process != getpid() && !idle.engine->batch.backend().shares_memory() &&
           idle.engine.release() != nullptr;
  });
}

}  // namespace vqmorph
