#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "pipeline/compute.hpp"
#include "pipeline/recipe.hpp"
#include "prep/galaxy_batch.hpp"
#include "vq/encoder.hpp"

namespace vqmorph {

/// A model that is ready to encode on a device. It serves one call at a time.
struct Engine {
  /// On a back end that has been checked, and that outlives it.
  Engine(Backend& backend, const Recipe& recipe, const Weights& weights)
      : batch(backend), encoder(backend, recipe.network, weights) {}

  /// Chooses the device, as open_device does. A GPU must pass check_encoding and
  /// check_preparing.
  static std::unique_ptr<Engine> open(const Recipe& recipe, const Weights& weights,
                                      const Compute& compute, int turn = 0);

  DeviceChoice device{};  ///< If it was opened.
  GalaxyBatch batch;
  Encoder encoder;
};

/// The engines of one model that are not in use. Planning a network and checking a GPU take far
/// longer than encoding a galaxy, so they are done once.
class Engines {
 public:
  /// For this thread's number of threads. It comes back here when the pointer is let go.
  std::shared_ptr<Engine> borrow(const Recipe& recipe, const Weights& weights, Compute compute);

  Engines() = default;
  Engines(const Engines&) = delete;
  Engines& operator=(const Engines&) = delete;
  ~Engines();

 private:
  struct Idle {
    Compute compute;
    int process;
    std::unique_ptr<Engine> engine;
  };

  void abandon_inherited_gpus();

  std::mutex mutex_;
  std::vector<Idle> idle_;
};

}  // namespace vqmorph
