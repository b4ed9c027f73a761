#include "kernels/backend.hpp"

namespace vqmorph {
namespace {

class ImmediateFork final : public Fork {
 public:
  explicit ImmediateFork(Backend& backend) : backend_(&backend) {}

  Operation plan(const OperationSpec& spec) override { return backend_->plan(spec); }
  Operation plan_join() override { return chain({}); }

 private:
  Backend* backend_;
};

}  // namespace

std::unique_ptr<Fork> Backend::make_fork() { return std::make_unique<ImmediateFork>(*this); }

}  // namespace vqmorph
