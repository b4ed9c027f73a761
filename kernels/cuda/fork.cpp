#include "kernels/cuda/fork.hpp"

#include "kernels/cuda/convolution.hpp"
#include "kernels/cuda/plans.hpp"

namespace vqmorph::cuda {
namespace {

/// Makes later work on `waiter` follow all earlier work on `leader`. While a graph is captured,
/// this becomes one of its edges.
Operation plan_wait(const Context& waiter, const Context& leader) {
  cudaEvent_t made = nullptr;
  check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  return [event = std::shared_ptr<CUevent_st>(made, cudaEventDestroy), waiting = waiter.stream(),
          leading = leader.stream()] {
    check(cudaEventRecord(event.get(), leading), "cudaEventRecord");
    check(cudaStreamWaitEvent(waiting, event.get(), cudaEventWaitDefault), "cudaStreamWaitEvent");
  };
}

class StreamFork final : public Fork {
 public:
  StreamFork(Context& main, Context& side) : main_(&main), side_(&side), sums_(main) {}

  Operation plan(const OperationSpec& spec) override {
    if (const auto* bias = std::get_if<BiasGradient>(&spec)) {
      sums_.add(*bias);
      return chain({});
    }
    const auto* weights = std::get_if<WeightGradient>(&spec);
    if (weights != nullptr && is_thin(*weights)) {
      sums_.add(*weights);
      return chain({});
    }
    forked_ = true;
    return chain({plan_wait(*side_, *main_),
                  weights != nullptr
                      ? plan_by_library(*side_, *weights, sums_)
                      : std::visit([&](const auto& op) { return cuda::plan(*side_, op); }, spec)});
  }

  /// A captured stream may not wait for one that was never forked from it.
  Operation plan_join() override {
    return chain({sums_.plan_shares(), forked_ ? plan_wait(*main_, *side_) : chain({}),
                  sums_.plan_totals()});
  }

 private:
  Context* main_;
  Context* side_;
  GradientSums sums_;
  bool forked_ = false;
};

}  // namespace

std::unique_ptr<Fork> make_fork(Context& main, Context& side) {
  return std::make_unique<StreamFork>(main, side);
}

}  // namespace vqmorph::cuda
