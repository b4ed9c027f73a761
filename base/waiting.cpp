#include "base/waiting.hpp"

#include <omp.h>
#include <pthread.h>

#include <chrono>
#include <fstream>
#include <future>
#include <optional>

namespace vqmorph {
namespace {

/// GCC's OpenMP reads its policy only as it is loaded. But it hardly spins while it has more
/// threads than there are cores, as its manual says under GOMP_SPINCOUNT. So this team does nothing
/// but exist.
class SleepingTeam {
 public:
  explicit SleepingTeam(int threads)
      : leader_(
            std::async(std::launch::async, [threads, dismissed = dismiss_.get_future().share()] {
#pragma omp parallel num_threads(threads)
              dismissed.wait();
            })) {
  }
  SleepingTeam(const SleepingTeam&) = delete;
  SleepingTeam& operator=(const SleepingTeam&) = delete;
  ~SleepingTeam() { dismiss_.set_value(); }

 private:
  std::promise<void> dismiss_;
  std::future<void> leader_;  ///< Its destructor waits for the thread.
};

/// This thread's nanoseconds on a core and in the queue for one. Zeros if Linux does not say.
struct Schedule {
  double running = 0;
  double queueing = 0;

  static Schedule now() {
    Schedule found;
    std::ifstream("/proc/thread-self/schedstat") >> found.running >> found.queueing;
    return found;
  }
};

struct State {
  std::chrono::steady_clock::time_point due;
  std::optional<Schedule> last;
  bool shared = true;  ///< Until it is known, since that is the cheaper mistake.
  std::optional<SleepingTeam> team;
};

thread_local State state;

/// A forked child has only the thread that forked, and would wait for ever for that thread's team.
/// So the team is dismissed first. Each side makes a new one when it next needs it.
const int kForkHandler = pthread_atfork(
    [] {
      restore_waiting();
      omp_pause_resource_all(omp_pause_soft);
    },
    nullptr, [] { state.last.reset(), state.shared = true; });

}  // namespace

void adapt_waiting() {
  constexpr auto kInterval = std::chrono::milliseconds(30);
  constexpr double kLeastNanoseconds = 2e7;  // Several of the scheduler's turns.
  constexpr double kQueueingShare = 0.2;     // More than our own reading thread causes.
  if (const auto time = std::chrono::steady_clock::now(); time >= state.due) {
    state.due = time + kInterval;
    const Schedule now = Schedule::now();
    const Schedule last = state.last.value_or(now);
    const double queueing = now.queueing - last.queueing;
    const double all = queueing + now.running - last.running;
    if (all >= kLeastNanoseconds) {
      state.shared = queueing > kQueueingShare * all;
    }
    state.last = all >= kLeastNanoseconds ? now : last;
  }
  // Whoever asks for under half of the cores has shared them out already.
  const int threads = omp_get_max_threads();
  const int spare = omp_get_num_procs() - threads;
  if (!state.shared || threads == 1 || spare < 0 || spare > threads) {
    state.team.reset();
  } else if (!state.team) {
    state.team.emplace(spare + 2);
  }
}

bool worth_threads(Index numbers) { return !state.team || numbers >= Index{1} << 20; }

void restore_waiting() { state.team.reset(); }

}  // namespace vqmorph
