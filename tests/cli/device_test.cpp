// The two programs, linked with the emulated GPU.
#include "tests/cli/fixture.hpp"

namespace vqmorph::test {
namespace {

class OnAGpu : public Programs {
 protected:
  void SetUp() override {
    Programs::SetUp();
    ASSERT_TRUE(succeeds("vqtrain simulate -n 6 -o sim.h5"));
  }

  static std::string with(const std::string& defect, const std::string& command) {
    // The libraries of formats keep some memory to the end.
    return "ASAN_OPTIONS=detect_leaks=0 VQMORPH_EMULATED_DEFECT=" + defect + " emulated_" + command;
  }

  static constexpr const char* kTiny =
      " --recipe paper --steps 3 --batch 4 --width 4 --residual-blocks 0 --code-dim 4";
};

TEST_F(OnAGpu, TheMainJobRuns) {
  ASSERT_TRUE(succeeds(with("best-engine", "vqtrain sim.h5 -o run") + kTiny));
  EXPECT_EQ(summary("run")["device"], "cuda");
  ASSERT_TRUE(succeeds(with("", "hcluster run/codes.fits -o gpu --method ward --clusters 2")));
  EXPECT_EQ(summary("gpu")["device"], "cuda");
  ASSERT_TRUE(succeeds("vqtrain encode run/model.h5 sim.h5 -o codes.fits --device cpu"));
  ASSERT_TRUE(succeeds("hcluster codes.fits -o cpu --method ward --clusters 2 --device cpu"));
  EXPECT_EQ(io::read_file("gpu/clusters.csv"), io::read_file("cpu/clusters.csv"));
}

TEST_F(OnAGpu, AutoSaysWhyItTakesTheCpu) {
  for (const auto& [command, defect, cause] :
       {std::tuple(std::string("vqtrain sim.h5 -o run") + kTiny, "cudnn-handle", "cudnnCreate"),
        std::tuple(std::string("vqtrain encode run/model.h5 sim.h5 -o codes.fits"), "every-engine",
                   "cuDNN cannot"),
        std::tuple(std::string("hcluster codes.fits -o out --method ward"), "launch",
                   "a kernel launch")}) {
    const Outcome outcome = run(with(defect, command));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, "device: cpu"));
    EXPECT_TRUE(contains(outcome.err, std::string("because ") + cause));
  }
}

TEST_F(OnAGpu, CudaStopsBeforeAnyGalaxyIsRead) {
  // Reading them would find that they are too few for this batch.
  EXPECT_TRUE(refuses(with("cudnn-handle", "vqtrain sim.h5 -o run --recipe paper --device cuda"), 1,
                      "--device cuda: cudnnCreate failed"));
}

}  // namespace
}  // namespace vqmorph::test
