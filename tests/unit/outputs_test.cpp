#include "io/results/outputs.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <future>
#include <tuple>

#include "base/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/folder.hpp"
#include "tools/console.hpp"

namespace vqmorph::test {
namespace {

namespace fs = std::filesystem;

class Results : public InFolder {
 protected:
  static io::Outputs plan(bool force) {
    return io::Outputs({"deep/out", {"a", "b"}, {"more/part_*"}, {}, force});
  }

  static void write(const io::Outputs& outputs, const Names& names, const std::string& text) {
    outputs.write([&](const io::Path& folder) {
      for (const std::string& name : names) {
        fs::create_directories((folder / name).parent_path());
        io::write_file(folder / name, text);
      }
    });
  }
};

TEST_F(Results, AreReplacedOnlyByForceWhichSparesOtherFiles) {
  write(plan(false), {"a", "b", "more/part_1", "more/part_2"}, "old");
  io::write_file("deep/out/notes", "mine");
  io::write_file("deep/out/more/notes", "mine");
  EXPECT_TRUE(fails_with("`force`", [] { plan(false); }));
  write(plan(true), {"a", "more/part_1"}, "new");
  EXPECT_EQ(names_in("deep/out"), (Names{"a", "more", "notes"}));
  EXPECT_EQ(names_in("deep/out/more"), (Names{"notes", "part_1"}));
  EXPECT_EQ(io::read_file("deep/out/a"), "new");
}

TEST_F(Results, AFailureLeavesWhatWasThere) {
  const auto fail_half_way = [](const io::Path& folder) {
    io::write_file(folder / "a", "half");
    fail("{}: disk full", (folder / "b").string());
  };
  EXPECT_TRUE(fails_with("deep/out/b: disk full", [&] { plan(false).write(fail_half_way); }));
  EXPECT_EQ(names_in("."), Names());
  write(plan(false), {"a"}, "old");
  EXPECT_TRUE(fails_with("disk full", [&] { plan(true).write(fail_half_way); }));
  EXPECT_EQ(names_in("deep/out"), Names{"a"});
  EXPECT_EQ(io::read_file("deep/out/a"), "old");
}

TEST_F(Results, OfTwoRunsIntoOneFolderAreBothKept) {
  const io::Outputs slow = plan(false);
  write(plan(false), {"a"}, "first");
  EXPECT_TRUE(fails_with("the new results are kept in", [&] { write(slow, {"a"}, "second"); }));
  EXPECT_EQ(io::read_file("deep/out/a"), "first");
  EXPECT_EQ(io::read_file("deep/out/" + *names_in("deep/out").rbegin() + "/a"), "second");
}

TEST_F(Results, CanBePlannedByManyRanksAtOnce) {
  const auto plan_often = [] {
    for (int round = 0; round < 2000; ++round) {
      plan(false);
    }
  };
  std::future<void> other = std::async(std::launch::async, plan_often);
  EXPECT_EQ(failure_of(plan_often), "");
  EXPECT_EQ(failure_of([&] { other.get(); }), "");
  EXPECT_EQ(names_in("."), Names{});
}

TEST_F(Results, NeverReplaceAnInputOrAFolder) {
  io::write_file("x", "input");
  fs::create_directory("folder");
  EXPECT_TRUE(fails_with("is an input", [] { io::Outputs::one_file("./x", {"x"}, true); }));
  EXPECT_TRUE(fails_with("in the way", [] { io::Outputs::one_file("folder", {}, true); }));
  EXPECT_TRUE(fails_with("names a folder", [] { io::Outputs::one_file("new/", {}, true); }));
  EXPECT_TRUE(fails_with("cannot write to x/y", [] { io::Outputs::one_file("x/y/z", {}, true); }));
}

TEST_F(Results, ThatAKillLeftUnfinishedAreHiddenAndClearedByTheNextRun) {
  const auto killed = [](const io::Path& folder) {
    io::write_file(folder / "a", "half");
    std::ignore = std::raise(SIGKILL);
  };
  EXPECT_EXIT(plan(false).write(killed), testing::KilledBySignal(SIGKILL), "");
  ASSERT_EQ(names_in(".").size(), 1U);
  EXPECT_TRUE(names_in(".").begin()->starts_with(".vqmorph-unfinished-"));
  plan(false).write([](const io::Path& folder) {
    io::write_file(folder / "a", "whole");
    plan(false);  // Another process must leave a live folder alone.
  });
  EXPECT_EQ(names_in("."), Names{"deep"});
  EXPECT_EQ(io::read_file("deep/out/a"), "whole");
  EXPECT_EQ(fs::status("deep/out").permissions(), fs::status("deep").permissions());
}

TEST_F(Results, AreFinishedBeforeAnInterruptEndsTheProcess) {
  const auto interrupted = [](const io::Path& folder) {
    std::ignore = std::raise(SIGTERM);
    io::write_file(folder / "a", "whole");
  };
  Console console;
  EXPECT_EXIT(plan(false).write(interrupted, console.observer()), testing::KilledBySignal(SIGTERM),
              "");
  EXPECT_EQ(io::read_file("deep/out/a"), "whole");
  EXPECT_EQ(names_in("."), Names{"deep"});
}

}  // namespace
}  // namespace vqmorph::test
