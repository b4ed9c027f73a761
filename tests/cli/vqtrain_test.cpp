#include "io/formats/hdf5_file.hpp"
#include "io/results/codes_file.hpp"
#include "tests/cli/fixture.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/stamps.hpp"

namespace vqmorph::test {
namespace {

class Vqtrain : public Programs {
 protected:
  void SetUp() override {
    Programs::SetUp();
    ASSERT_TRUE(succeeds("vqtrain simulate -n 64 -o sim.h5"));
  }

  static std::string train(const std::string& arguments) { return "vqtrain " + arguments + kSmall; }
};

TEST_F(Vqtrain, ATrialRunOfThePapersNetworkWritesItsFiles) {
  const Outcome outcome = run("vqtrain sim.h5 -o run --recipe paper --steps 50");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(contains(outcome.err, ", because "));
  EXPECT_EQ(names_in("run"), (Names{"codes.fits", "codes.fits.paths.json", "history.csv",
                                    "model.h5", "summary.json"}));
  const nlohmann::json found = summary("run");
  EXPECT_EQ(found["steps"], 50);
  EXPECT_DOUBLE_EQ(found["ms_per_pixel_per_epoch"],
                   found["ms_per_step"].get<double>() / (32 * 4096));
  for (const char* key : {"mse", "perplexity", "silhouette", "ms_per_step"}) {
    EXPECT_GT(found[key], 0) << key;
  }
  EXPECT_EQ(std::ranges::count(io::read_file("run/history.csv"), '\n'), 51);
  const io::CodesFile codes = io::read_codes("run/codes.fits");
  EXPECT_EQ(codes.ids.at(63), "sim0_000063");
  EXPECT_EQ(codes.codes.positions, 64);
  EXPECT_NE(codes.codes, codes.rotated);
}

TEST_F(Vqtrain, TheSameSeedAndThreadsGiveTheSameBytes) {
  for (const std::string& options : {std::string(kSmall), kSmall + std::string(" --precision fp32"),
                                     std::string(" --steps 6")}) {
    const std::string start = "vqtrain sim.h5 --threads 3 --force" + options;
    ASSERT_TRUE(succeeds(start + " -o a --seed 5 && sleep 1"));
    ASSERT_TRUE(succeeds(start + " -o b --seed 5"));
    ASSERT_TRUE(succeeds(start + " -o c --seed 6"));
    for (const io::Path name : {"model.h5", "codes.fits", "history.csv"}) {
      EXPECT_TRUE(io::read_file("a" / name) == io::read_file("b" / name)) << name;
      EXPECT_FALSE(io::read_file("a" / name) == io::read_file("c" / name)) << name;
    }
  }
}

TEST_F(Vqtrain, EncodeRepeatsTrainingsCodesFromTheModelAlone) {
  ASSERT_TRUE(
      succeeds(train("sim.h5 -o run --clip-sigma 30 --codebook 300 --code-dim 5 --seed 8 "
                     "--residual-blocks 1 --ema --precision fp32")));
  ASSERT_TRUE(succeeds("vqtrain encode run/model.h5 sim.h5 -o again.fits --rotated"));
  const io::CodesFile first = io::read_codes("run/codes.fits");
  const io::CodesFile again = io::read_codes("again.fits");
  EXPECT_EQ(again.codes, first.codes);
  EXPECT_EQ(again.rotated, first.rotated);
  EXPECT_EQ(again.provenance.model_checksum, summary("run")["model_checksum"].get<std::string>());
  EXPECT_TRUE(contains(io::read_file("again.fits"), "'64I "));
}

TEST_F(Vqtrain, EncodesRotatedCopiesOnlyIfAskedAndSaysWhenTheyAreNeeded) {
  ASSERT_TRUE(succeeds(train("sim.h5 -o run") + " && vqtrain encode run sim.h5 -o plain.fits"));
  const io::CodesFile plain = io::read_codes("plain.fits");
  EXPECT_EQ(plain.codes, io::read_codes("run/codes.fits").codes);
  EXPECT_EQ(plain.rotated.rows(), 0);
  EXPECT_TRUE(contains(run("hcluster plain.fits -o out --method uneven").err,
                       "encode the images with --rotated"));
}

TEST_F(Vqtrain, TakesNoMoreGalaxiesThanItNeedsButKnowsAFinishedRunThatTookMore) {
  constexpr Index kCount = 20'050;
  std::vector<float> pixels(kCount * 100);
  std::ranges::generate(pixels, [random = Random(1)]() mutable {
    return static_cast<float>(std::exp(3 * random.normal()));
  });
  io::Hdf5File file = io::Hdf5File::create("many.h5");
  file.write("images", {kCount, 10, 10}, pixels);
  file.close();
  const std::string train =
      "vqtrain many.h5 --recipe cae --width 16 --steps 1 --batch 4 --validation 0.001 ";
  EXPECT_TRUE(
      contains(run(train + "-o usual").err, "a random sample of 20000 of the 20050 galaxies"));
  ASSERT_TRUE(succeeds(train + "-o all --sample 30000"));
  EXPECT_TRUE(contains(run(train + "-o all --resume").err, "is already finished"));
}

TEST_F(Vqtrain, PreparedStampsTrainTheSameModel) {
  ASSERT_TRUE(succeeds("vqtrain prepare sim.h5 -o ready.h5 --recipe paper"));
  ASSERT_TRUE(succeeds(train("sim.h5 -o a") + " && " + train("ready.h5 -o b")));
  EXPECT_EQ(summary("a")["model_checksum"], summary("b")["model_checksum"]);
}

TEST_F(Vqtrain, FitsFilesAndStacksMixInOneRun) {
  std::filesystem::create_directory("cutouts");
  write_image("cutouts/NGC 1.fits", {64, 64}, simulated_image(1).pixels);
  write_image("cutouts/NGC 2.fits", {128, 32}, simulated_image(2).pixels);
  ASSERT_TRUE(succeeds(train("cutouts sim.h5 -o run")));
  const io::Ids ids = io::read_codes("run/codes.fits").ids;
  EXPECT_EQ(ids.size(), 66U);
  EXPECT_EQ(ids.at(1), "NGC 2");
}

TEST_F(Vqtrain, AModelGivesTheSameCodesOnEveryKindOfProcessor) {
  ASSERT_TRUE(succeeds("vqtrain sim.h5 -o run --steps 20 --no-measure --device cpu"));
  const CodeMatrix first = io::read_codes("run/codes.fits").codes;
  for (const std::string isa : {"AVX2", "SSE41"}) {
    ASSERT_TRUE(succeeds("ONEDNN_MAX_CPU_ISA=" + isa +
                         " vqtrain encode run/model.h5 sim.h5 -o other.fits --no-measure --force"));
    // In bf16, about one in a hundred of these 4,096 numbers would change.
    EXPECT_LE(std::inner_product(first.values.begin(), first.values.end(),
                                 io::read_codes("other.fits").codes.values.begin(), 0, std::plus(),
                                 std::not_equal_to()),
              1);
  }
}

TEST_F(Vqtrain, MessagesSpellOptionsAsFlagsAndLeaveOtherBackticks) {
  EXPECT_TRUE(refuses("vqtrain 'a`b`.h5' -o run", 1, "a`b`.h5: No such file"));
  write_image("cube.fits", {8, 8, 2}, ramp(128));
  EXPECT_TRUE(refuses("vqtrain cube.fits -o run", 1, "Give --band N (from 0) or --stack"));
}

TEST_F(Vqtrain, WorksOnAProcessorWithoutBf16) {
  ASSERT_TRUE(succeeds("ONEDNN_MAX_CPU_ISA=AVX2 " + train("sim.h5 -o run --device cpu")));
  EXPECT_EQ(summary("run")["precision"], "fp32");
}

TEST_F(Vqtrain, TheCaeTrainsAndHasNoCodes) {
  ASSERT_TRUE(succeeds(train("sim.h5 -o run")));
  ASSERT_TRUE(
      succeeds("vqtrain sim.h5 -o run --force --recipe cae --width 16 --batch 8 --steps 40"));
  EXPECT_EQ(names_in("run"), (Names{"history.csv", "model.h5", "summary.json"}));
  EXPECT_LT(summary("run")["mse"], 0.05);  // It starts by answering 0.5 everywhere.
  EXPECT_EQ(summary("run")["settings"]["training"]["learning_rate"], 1e-3);
  EXPECT_TRUE(refuses("vqtrain encode run/model.h5 sim.h5 -o codes.fits", 1, "has no codes"));
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o other --recipe cae --ema", 2, "does not apply"));
}

TEST_F(Vqtrain, ProfileListsEveryLayerAndChangesNothing) {
  const Outcome outcome = run(train("sim.h5 -o timed --profile"));
  for (const char* layer :
       {"encoder.down1", "quantiser", "silhouette", "decoder.up3", "adam", "total"}) {
    EXPECT_TRUE(contains(outcome.out, layer));
    EXPECT_TRUE(contains(io::read_file("timed/profile.csv"), layer));
  }
  EXPECT_TRUE(contains(outcome.out, " operations a step"));
  ASSERT_TRUE(succeeds(train("sim.h5 -o plain")));
  EXPECT_EQ(summary("timed")["model_checksum"], summary("plain")["model_checksum"]);
}

TEST_F(Vqtrain, QuietPrintsNothingAndHelpGoesToStandardOutput) {
  EXPECT_EQ(run(train("sim.h5 -o run --quiet")).err, "");
  EXPECT_TRUE(contains(run("vqtrain --help").out, "--codebook"));
  EXPECT_TRUE(contains(run("vqtrain encode --help").out, "MODEL"));
  EXPECT_EQ(run("vqtrain --version").out, io::creator() + "\n");
}

TEST_F(Vqtrain, WrongUsageExitsWithTwo) {
  EXPECT_TRUE(refuses("vqtrain", 2, "required"));
  EXPECT_TRUE(refuses("vqtrain sim.h5", 2, "--output"));
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o ''", 2, "--output"));
  EXPECT_TRUE(refuses("vqtrain --stpes 5", 2, "--stpes"));
  for (const char* bad : {"--steps 0", "--steps 1.5", "--lambda nan", "--seed -1", "--device tpu",
                          "--codebook 5000", "--recipe mine", "--ema-decay 0.9"}) {
    const std::string option(bad, std::string_view(bad).find(' '));
    EXPECT_TRUE(refuses(std::string("vqtrain sim.h5 -o run ") + bad, 2, option));
  }
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o run --steps 9000000 --batch 64", 2, "over the limit"));
}

TEST_F(Vqtrain, BadInputGetsOneLineAndLeavesNothing) {
  write_image("flat.fits", {64, 64}, std::vector<float>(kStampPixels, 3));
  EXPECT_TRUE(refuses("vqtrain absent.h5 -o run", 1, "absent.h5: No such file"));
  EXPECT_TRUE(refuses("vqtrain sim.csv -o run", 1, "sim.csv: not a FITS"));
  EXPECT_TRUE(refuses("vqtrain flat.fits -o run", 1, "flat.fits: it is blank"));
  EXPECT_TRUE(
      refuses("vqtrain sim.h5 sim.h5 -o run", 1, "sim.h5: the id sim0_000000 occurs twice"));
  EXPECT_TRUE(refuses("vqtrain sim.h5 -o run --batch 64", 1, "too few galaxies: 64"));
  EXPECT_TRUE(refuses(train("sim.h5 -o run --quiet --learning-rate 1e30"), 1, "the loss became"));
  EXPECT_TRUE(
      refuses("CUDA_VISIBLE_DEVICES= vqtrain sim.h5 -o run --device cuda", 1, "--device cuda"));
  EXPECT_TRUE(refuses("vqtrain encode sim.h5 sim.h5 -o codes.fits", 1, "not a vqmorph model"));
  EXPECT_TRUE(refuses("vqtrain simulate -n 100000000 -o big.h5", 1, "GiB of memory"));
}

TEST_F(Vqtrain, EncodeNamesBothFilesOfARepeatedId) {
  ASSERT_TRUE(succeeds(train("sim.h5 -o run") + " && cp sim.h5 copy.h5"));
  EXPECT_TRUE(refuses("vqtrain encode run/model.h5 sim.h5 copy.h5 -o codes.fits --quiet", 1,
                      "sim.h5 and copy.h5: the id sim0_000000 occurs twice"));
}

TEST_F(Vqtrain, AFailedWriteLeavesNothing) {
  ASSERT_TRUE(succeeds(train("sim.h5 -o run")));
  for (const std::string& command :
       {train("sim.h5 -o other"), std::string("vqtrain prepare sim.h5 -o ready.h5"),
        std::string("vqtrain encode run/model.h5 sim.h5 -o codes.fits"),
        std::string("hcluster run/codes.fits -o out")}) {
    EXPECT_TRUE(refuses("ulimit -f 8; " + command + " --quiet", 1, "File too large"));
  }
}

TEST_F(Vqtrain, ResultsAreReplacedOnlyWithForce) {
  ASSERT_TRUE(succeeds(train("sim.h5 -o run")));
  const std::string model = io::read_file("run/model.h5");
  EXPECT_TRUE(refuses(train("sim.h5 -o run --seed 1"), 1, "--force"));
  EXPECT_TRUE(refuses("vqtrain encode run/model.h5 sim.h5 -o run/model.h5 --force", 1, "an input"));
  EXPECT_TRUE(refuses("vqtrain prepare sim.h5 -o sim.h5 --force", 1, "an input"));
  EXPECT_TRUE(refuses("vqtrain simulate -n 1 -o sim.hdf5", 1, "sim.csv already exists"));
  EXPECT_TRUE(io::read_file("run/model.h5") == model);
  EXPECT_TRUE(succeeds(train("sim.h5 -o run --seed 1 --force")));
  EXPECT_FALSE(io::read_file("run/model.h5") == model);
}

}  // namespace
}  // namespace vqmorph::test
