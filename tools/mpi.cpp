// MPI's own errors end the whole job, which is its default.
#include "tools/mpi.hpp"

#include <mpi.h>

#include <chrono>
#include <thread>

#include "base/random.hpp"

namespace vqmorph {
namespace {

class MpiRanks final : public Ranks {
 public:
  explicit MpiRanks(int group) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_size(machine, &local_size);
    MPI_Comm_free(&machine);
    MPI_Comm_split(MPI_COMM_WORLD, group, 0, &group_);
    MPI_Comm_rank(group_, &rank);
    MPI_Comm_size(group_, &size);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override { MpiRanks::leave(); }

  void leave() override {
    if (std::exchange(group_, MPI_COMM_NULL) != MPI_COMM_NULL) {
      MPI_Finalize();
    }
  }

 private:
  [[nodiscard]] std::int64_t all_reduce_min(std::int64_t number) const override {
    // A blocking call would spin, on a core that a slower rank could use.
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &number, 1, MPI_INT64_T, MPI_MIN, group_, &request);
    for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return number;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has completed it.
  }

  MPI_Comm group_ = MPI_COMM_NULL;
};

}  // namespace

std::unique_ptr<Ranks> start_mpi(const io::Path& output) {
  // Tasks of one job that were each given their own output work alone.
  return std::make_unique<MpiRanks>(
      static_cast<int>(hash_combine(0, std::filesystem::absolute(output).string()) >> 33U));
}

}  // namespace vqmorph
