#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>

#include "io/files.hpp"

namespace vqmorph {

/// Thrown where another rank has failed and will say why.
struct AnotherRankFailed : std::exception {};

/// The processes that mpirun or srun started to write one output, or else this process alone.
class Ranks {
 public:
  Ranks() = default;
  explicit Ranks(const io::Path& output);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// Among the processes on this machine.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  [[nodiscard]] int local_size() const { return local_size_; }

  /// Waits until every rank has done its `work`. If any threw, the first of them throws that again
  /// and the rest throw AnotherRankFailed, so that there is one message.
  void collective(const std::function<void()>& work) const;
  /// Whether every rank passes the same number. Call it outside `collective`.
  [[nodiscard]] bool agree(std::uint32_t number) const;
  /// Lets the other ranks end while the first goes on.
  void part() { world_.reset(); }

 private:
  struct World;

  /// These two are all that depends on MPI.
  void join(int group);
  [[nodiscard]] std::int64_t all_reduce_min(std::int64_t number) const;

  std::shared_ptr<World> world_;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
};

}  // namespace vqmorph
