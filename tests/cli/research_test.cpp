// Recipes from files, kernels from the lab, and teaching that is stopped.
#include "io/results/model_file.hpp"
#include "tests/cli/fixture.hpp"

namespace vqmorph::test {
namespace {

class Research : public Programs {
 protected:
  void SetUp() override {
    Programs::SetUp();
    ASSERT_TRUE(succeeds("vqtrain simulate -n 64 -o sim.h5"));
  }
};

TEST_F(Research, APrintedRecipeTrainsAsTheBuiltInOneDoesAndItsModelNeedsNoFile) {
  for (const char* name : {"paper", "types"}) {
    ASSERT_TRUE(succeeds(fmt::format(
        "train='vqtrain sim.h5 --steps 3 --width 16 --force'; vqtrain recipe {0} >mine.yaml && "
        "$train --recipe {0} -o a && $train --recipe mine.yaml -o b && rm mine.yaml && "
        "vqtrain encode b sim.h5 -o codes.fits --force && vqtrain recipe b >again.yaml && "
        "vqtrain sim.h5 --recipe again.yaml -o c --force",
        name)));
    EXPECT_EQ(io::read_file("a/history.csv"), io::read_file("b/history.csv"));
    EXPECT_EQ(summary("b")["model_checksum"], summary("c")["model_checksum"]);
    EXPECT_EQ(summary("b")["settings"]["recipe"], "mine");
  }
}

TEST_F(Research, AWrongRecipeIsRefusedBeforeAnImageIsRead) {
  ASSERT_TRUE(succeeds("vqtrain recipe paper | sed 's/kernel: 1}/kernal: 1}/' >mine.yaml"));
  EXPECT_TRUE(refuses("vqtrain absent.h5 -o run --recipe mine.yaml", 2,
                      "mine.yaml: layer encoder.residual1b: it needs 'kernel'"));
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o run --recipe absent.yaml", 1, "absent.yaml"));
  EXPECT_TRUE(
      refuses("vqtrain recipe papers", 2, "those built in are types, contrast, paper, cae"));
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o run --codebook 8 --recipe " VQMORPH_SOURCE
                      "/examples/recipes/fsq.yaml",
                      2, "--codebook does not apply to the fsq recipe"));
}

TEST_F(Research, EachExampleTrainsAndItsCodesAreClustered) {
  for (const char* name : {"attention", "fsq", "residual_vq", "rotation_trick"}) {
    ASSERT_TRUE(
        succeeds(fmt::format("vqtrain sim.h5 -o {0} --steps 50 --width 16 --batch 16 --recipe "
                             "{1}/examples/recipes/{0}.yaml && "
                             "hcluster {0} -o {0}-classes --clusters 2",
                             name, VQMORPH_SOURCE)));
    EXPECT_GT(summary(name)["codes_used"], 4) << name;
    EXPECT_FALSE(contains(io::read_file(fmt::format("{}-classes/report.html", name)),
                          "There are no reconstructions"));
  }
}

TEST_F(Research, AVariantTakesItsKernelsPlaceOrIsRefused) {
  const std::string train =
      "vqtrain sim.h5 --recipe paper --steps 3 --width 32 --precision fp32 --device cpu -o ";
  ASSERT_TRUE(succeeds(train + "a && " + train + "b --kernel direct"));
  EXPECT_TRUE(contains(summary("b")["hardware"].get<std::string>(), "with the kernel direct"));
  EXPECT_NEAR(summary("b")["mse"].get<double>() / summary("a")["mse"].get<double>(), 1, 1e-2);
  EXPECT_TRUE(refuses(train + "c --kernel mine", 2, "there is no --kernel called mine"));
  EXPECT_TRUE(refuses(train + "c --kernel plain", 2, "takes none of the operations"));
  const std::string ward = "hcluster a --method ward --clusters 3 --no-report --device cpu -o ";
  ASSERT_TRUE(succeeds(ward + "x && " + ward + "y --kernel plain"));
  EXPECT_EQ(io::read_file("x/clusters.csv"), io::read_file("y/clusters.csv"));
}

TEST_F(Research, AKilledTeachingResumesToTheSameModel) {
  const std::string teach =
      "vqtrain teach -n 120 --steps 60 --width 2 --checkpoint-every 0 --threads 1 -o ";
  ASSERT_TRUE(succeeds(teach + "a.h5; " + teach +
                       "b.h5 & while [ ! -e b.h5.checkpoint ] && kill -0 $!; do sleep 0.01; done; "
                       "kill -9 $!; wait"));
  EXPECT_TRUE(refuses(teach + "b.h5", 1, "--resume continues it"));
  EXPECT_TRUE(contains(run(teach + "b.h5 --resume").err, "resuming after step"));
  EXPECT_FALSE(std::filesystem::exists("b.h5.checkpoint"));
  EXPECT_EQ(io::read_model("a.h5").checksum(), io::read_model("b.h5").checksum());
}

}  // namespace
}  // namespace vqmorph::test
