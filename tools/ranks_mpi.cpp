// MPI's own errors end the whole job, which is its default.
#include <mpi.h>

#include <chrono>
#include <thread>

#include "tools/ranks.hpp"

namespace vqmorph {

struct Ranks::World {
  World() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() { MPI_Finalize(); }

  MPI_Comm group = MPI_COMM_NULL;
};

void Ranks::join(int group) {
  world_ = std::make_shared<World>();
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_size(machine, &local_size_);
  MPI_Comm_free(&machine);
  MPI_Comm_split(MPI_COMM_WORLD, group, 0, &world_->group);
  MPI_Comm_rank(world_->group, &rank_);
  MPI_Comm_size(world_->group, &size_);
}

std::int64_t Ranks::all_reduce_min(std::int64_t number) const {
  // A blocking call would spin, on a core that a slower rank could use.
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &number, 1, MPI_INT64_T, MPI_MIN, world_->group, &request);
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return number;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has completed it.
}

}  // namespace vqmorph
