#include "pipeline/distributed/ranks.hpp"

namespace vqmorph {

void Ranks::collective(const std::function<void()>& work) const {
  std::exception_ptr error;
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  const int own = error ? rank : size;
  const std::int64_t first = all_reduce_min(own);
  if (first == rank) {
    std::rethrow_exception(error);
  }
  if (first < size) {
    throw AnotherRankFailed();
  }
}

bool Ranks::agree(std::uint32_t number) const {
  const std::int64_t lowest = all_reduce_min(number);
  return lowest == -all_reduce_min(-std::int64_t{number});
}

}  // namespace vqmorph
