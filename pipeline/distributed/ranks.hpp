#pragma once

#include <cstdint>
#include <exception>
#include <functional>

namespace vqmorph {

/// Thrown where another rank has failed and will say why.
struct AnotherRankFailed : std::exception {};

/// The processes that share a job. As it stands it is this process alone; a program that is started
/// by mpirun derives from it.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  /// Waits until every rank has done its `work`. If any threw, the first of them throws that again
  /// and the rest throw AnotherRankFailed, so that there is one message.
  void collective(const std::function<void()>& work) const;
  /// Whether every rank passes the same number. Call it outside `collective`.
  [[nodiscard]] bool agree(std::uint32_t number) const;
  /// Lets the other ranks end while the first goes on. No collective call may follow.
  virtual void leave() {}

  int rank = 0;
  int size = 1;
  int local_rank = 0;  ///< These two among the processes on this machine.
  int local_size = 1;

 private:
  [[nodiscard]] virtual std::int64_t all_reduce_min(std::int64_t number) const { return number; }
};

}  // namespace vqmorph
