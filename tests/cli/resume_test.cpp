// Runs that are interrupted, killed, or find the disk full.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/random.hpp"
#include "io/results/codes_file.hpp"
#include "pipeline/training/checkpoint.hpp"
#include "tests/cli/fixture.hpp"

namespace vqmorph::test {
namespace {

namespace fs = std::filesystem;

class Resume : public Programs {
 protected:
  static constexpr const char* kTrain =
      "vqtrain sim.h5 --device cpu --threads 2 --batch 8 --width 16 --checkpoint-every 0 ";

  void SetUp() override {
    Programs::SetUp();
    ASSERT_TRUE(succeeds("vqtrain simulate -n 40 -o sim.h5"));
  }

  /// Sends the signal once `ready` holds, unless the command has ended by then. Gives its status.
  static int interrupt(const std::string& command, int signal, const auto& ready) {
    const std::string line = "exec '" + programs_folder() + "'/" + command + " 2>log";
    const pid_t child = fork();
    if (child == 0) {
      execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
      _exit(127);
    }
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      if (ready()) {
        kill(child, signal);
        waitpid(child, &status, 0);
        break;
      }
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return status;
  }

  static bool has_checkpoint() { return fs::exists("run/checkpoint.h5"); }

  static Index saved_step() {
    const std::optional<Checkpoint> checkpoint = read_checkpoint("run/checkpoint.h5");
    return checkpoint ? checkpoint->snapshot.state.step : 0;
  }

  static void expect_same_run() {
    EXPECT_EQ(names_in("run"), (Names{"codes.fits", "codes.fits.paths.json", "history.csv",
                                      "model.h5", "summary.json"}));
    for (const io::Path name : {"model.h5", "codes.fits", "history.csv"}) {
      EXPECT_TRUE(io::read_file("run" / name) == io::read_file("whole" / name)) << name;
    }
  }
};

TEST_F(Resume, ASignalLeavesACheckpointThatEndsInTheSameBytes) {
  for (const auto& [signal, options] :
       {std::pair(SIGINT, "--steps 300"),
        std::pair(SIGTERM, "--steps 300 --recipe paper --ema --silhouette-start 0 --seed 4")}) {
    const std::string command = kTrain + std::string(options);
    ASSERT_TRUE(succeeds("rm -rf run whole; " + command + " -o whole"));
    const int status = interrupt(command + " -o run", signal, has_checkpoint);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal) << status;
    EXPECT_TRUE(
        contains(io::read_file("log"), fmt::format("stopped at step {} of 300", saved_step())));
    EXPECT_EQ(names_in("run"), Names{"checkpoint.h5"});
    // The options and the threads are the checkpoint's.
    const Outcome outcome = run("OMP_NUM_THREADS=1 vqtrain sim.h5 -o run --resume --device cpu");
    EXPECT_TRUE(contains(outcome.err, "resuming after step"));
    expect_same_run();
  }
}

TEST_F(Resume, KillsAtRandomMomentsLoseNoCheckpointAndLeaveNoFalseResult) {
  const std::string command = kTrain + std::string("--steps 400 --resume -o ");
  ASSERT_TRUE(succeeds(command + "whole"));
  Random random(11);
  Index reached = 0;
  int kills = 0;
  for (int round = 0; !fs::exists("run/summary.json") || has_checkpoint(); ++round) {
    // Every other kill is aimed at a write. The waits grow, so that a slow machine finishes too.
    const auto due = std::chrono::steady_clock::now() +
                     std::chrono::duration<double>(random.uniform(0, 0.05 * (round + 1)));
    const auto writing = [] {
      std::error_code absent;
      return std::ranges::any_of(fs::directory_iterator("run", absent), [](const auto& entry) {
        return entry.path().filename().string().starts_with('.');
      });
    };
    const int status = interrupt(command + "run", SIGKILL, [&] {
      return std::chrono::steady_clock::now() > due && (round % 2 == 0 || writing());
    });
    ASSERT_TRUE(WIFSIGNALED(status) || status == 0) << io::read_file("log");
    kills += WIFSIGNALED(status) ? 1 : 0;
    if (has_checkpoint() || !fs::exists("run/summary.json")) {
      EXPECT_GE(saved_step(), reached);
      reached = saved_step();
    }
    for (const io::Path name : {"model.h5", "codes.fits", "history.csv"}) {
      if (fs::exists("run" / name) || fs::exists("run/summary.json")) {
        EXPECT_TRUE(io::read_file("run" / name) == io::read_file("whole" / name)) << name;
      }
    }
  }
  EXPECT_GT(kills, 3);
  EXPECT_GT(reached, 0);
  EXPECT_TRUE(contains(run(command + "run").err, "already finished"));
}

TEST_F(Resume, AFullDiskKeepsTheLastCheckpoint) {
  const std::string command = kTrain + std::string("--steps 200 --resume -o ");
  ASSERT_TRUE(succeeds(command + "whole"));
  interrupt(command + "run", SIGTERM, has_checkpoint);
  const std::string saved = io::read_file("run/checkpoint.h5");
  // A quota fails the same write as a full disk, at a byte of our choice, and needs no privilege.
  for (const std::size_t bytes : {std::size_t{512}, saved.size() / 2, saved.size() - 4096}) {
    const Outcome outcome = run(fmt::format("ulimit -f {}; {}run --quiet", bytes / 512, command));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(contains(
        outcome.err, fmt::format("run/checkpoint.h5: File too large; --resume goes on from step {}",
                                 saved_step())));
    EXPECT_EQ(names_in("run"), Names{"checkpoint.h5"});
    EXPECT_TRUE(io::read_file("run/checkpoint.h5") == saved);
  }
  ASSERT_TRUE(succeeds(command + "run"));
  expect_same_run();
}

TEST_F(Resume, ARealFullDiskFailsEveryCommandCleanly) {
  const std::string mount = "unshare -rm sh -c 'mount -t tmpfs -o size=2m none disk && ";
  if (!succeeds("mkdir disk && " + mount + "true'")) {
    GTEST_SKIP() << "this system does not let a user mount a small disk";
  }
  const std::string command = kTrain + std::string("--steps 200 --resume --quiet -o ");
  ASSERT_TRUE(succeeds(command + "whole && hcluster whole/codes.fits -o out"));
  interrupt(command + "run", SIGTERM, has_checkpoint);
  for (const std::string& writer :
       {command + "disk/run",
        std::string("vqtrain encode whole/model.h5 sim.h5 --quiet -o disk/x.fits"),
        std::string("vqtrain prepare sim.h5 -o disk/x.h5"),
        std::string("hcluster whole/codes.fits --quiet -o disk/x"),
        std::string("hcluster assign out whole/codes.fits -o disk/x.fits")}) {
    const Outcome outcome = run(fmt::format(
        "{}cp -r run disk; cat /dev/zero >disk/filler 2>&-; truncate -s -4096 disk/filler; "
        "{}; echo $?; cmp run/checkpoint.h5 disk/run/checkpoint.h5; find disk | sort'",
        mount, writer));
    EXPECT_TRUE(contains(outcome.err, "No space left on device")) << writer;
    EXPECT_EQ(outcome.out, "1\ndisk\ndisk/filler\ndisk/run\ndisk/run/checkpoint.h5\n") << writer;
  }
}

TEST_F(Resume, AnotherRunIsNeverContinuedOrOverwritten) {
  const std::string command = kTrain + std::string("--steps 300 -o run");
  interrupt(command, SIGTERM, has_checkpoint);
  const std::string saved = io::read_file("run/checkpoint.h5");
  ASSERT_TRUE(succeeds("vqtrain simulate -n 40 -o other.h5 --seed 1"));
  EXPECT_TRUE(refuses(command, 1, "holds an unfinished run"));
  EXPECT_TRUE(refuses(command + " --resume --force --seed 2", 1, "it has seed 0, not 2"));
  EXPECT_TRUE(refuses(command + " --resume --without pairs", 1, "it has pair_weight"));
  EXPECT_TRUE(refuses("vqtrain other.h5 -o run --resume", 1, "trained on other images"));
  EXPECT_TRUE(io::read_file("run/checkpoint.h5") == saved);
  io::write_file("run/checkpoint.h5", saved.substr(0, saved.size() - 9) + "123456789");
  EXPECT_TRUE(refuses(command + " --resume", 1, "run/checkpoint.h5: damaged"));

  ASSERT_TRUE(succeeds(kTrain + std::string("--steps 3 -o run --force")));
  EXPECT_TRUE(refuses(command + " --resume", 1, "it has steps 3, not 300; --force replaces it"));
}

TEST_F(Programs, TrainingOutlivesTheReaderOfItsProgress) {
  ASSERT_TRUE(succeeds("vqtrain simulate -n 40 -o a.h5"));
  run(std::string("vqtrain a.h5 -o piped") + kSmall + " 2>&1 | true");
  EXPECT_EQ(summary("piped")["steps"], 12);
}

}  // namespace
}  // namespace vqmorph::test
