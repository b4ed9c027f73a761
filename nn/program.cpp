#include "nn/program.hpp"

namespace vqmorph {

void Program::add(const std::string& name, const OperationSpec& spec) {
  entries_.push_back({name, backend_->label(name, backend_->plan(spec)), spec});
}

void Program::defer(const std::string& name, const OperationSpec& spec) {
  if (!fork_) {
    fork_ = backend_->make_fork();
  }
  entries_.push_back({name, backend_->label(name, fork_->plan(spec)), spec, true});
}

void Program::join(const std::string& name) {
  if (fork_) {
    entries_.push_back({name, backend_->label(name, fork_->plan_join()), std::nullopt});
    fork_.reset();
  }
}

void Program::append(const Program& other) {
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
}

void Program::operator()() const {
  for (const Entry& entry : entries_) {
    entry.operation();
  }
}

}  // namespace vqmorph
