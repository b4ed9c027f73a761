// Inputs with faults in them, and what the results say of those.
#include <fmt/ranges.h>

#include <cmath>

#include "io/formats/hdf5_file.hpp"
#include "io/results/codes_file.hpp"
#include "io/results/skipped.hpp"
#include "tests/cli/fixture.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/stamps.hpp"

namespace vqmorph::test {
namespace {

/// Twelve usable cutouts of mixed sizes, of which g11 has a NaN.
class Inputs : public Programs {
 protected:
  static constexpr const char* kShort = " --steps 4 --width 16";

  void SetUp() override {
    Programs::SetUp();
    std::filesystem::create_directory("in");
    for (Index i = 0; i < 12; ++i) {
      Image image = crop_centre(simulated_image(i), 64 - 3 * (i % 4), 64 - 5 * (i % 3));
      image.at(25, 25) = i == 11 ? NAN : image.at(25, 25);
      write_image(fmt::format("in/g{:02}.fits", i), {image.width, image.height}, image.pixels);
    }
  }

  static void add_faults() {
    io::write_file("in/=cut.fits", io::read_file("in/g00.fits").substr(0, 8640));
    write_image("in/g05b.fits", {64, 64}, std::vector<float>(kStampPixels, NAN));
  }
};

TEST_F(Inputs, EveryOneIsEitherInTheResultsOrInTheTableOfThoseSkipped) {
  ASSERT_TRUE(succeeds(std::string("vqtrain in -o clean") + kShort));
  add_faults();
  const Outcome outcome = run(std::string("vqtrain in -o run") + kShort);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "skipping in/g05b.fits: no pixel is a finite number\n"));
  EXPECT_TRUE(contains(outcome.err, "skipped 2 that could not be used; run/skipped.csv"));
  const std::string table =
      "id,file,reason\n'=cut,in/=cut.fits,cut short: its header needs 22144 bytes and the file has "
      "8640\ng05b,in/g05b.fits,no pixel is a finite number\n";
  EXPECT_EQ(io::read_file("run/skipped.csv"), table);
  EXPECT_EQ(summary("run")["skipped_galaxies"], 2);
  EXPECT_EQ(summary("run")["input_galaxies"], 12);
  EXPECT_TRUE(succeeds("cmp run/codes.fits clean/codes.fits"));

  ASSERT_TRUE(
      succeeds("vqtrain encode run/model.h5 in -o more.fits && vqtrain prepare in -o ready.h5"));
  EXPECT_EQ(io::read_file("more.fits.skipped.csv"), table);
  EXPECT_EQ(io::read_file("ready.h5.skipped.csv"), table);
  ASSERT_TRUE(succeeds("vqtrain encode run/model.h5 in/g0?.fits -o more.fits --force"));
  EXPECT_FALSE(std::filesystem::exists("more.fits.skipped.csv"));
  EXPECT_TRUE(refuses("vqtrain encode run/model.h5 in/=cut.fits in/g05b.fits -o none.fits --quiet",
                      1, "8640; none of the other 1 can be used either"));
}

TEST_F(Inputs, FlagsReachEveryTable) {
  ASSERT_TRUE(succeeds(std::string("vqtrain prepare in -o ready.h5 && vqtrain in -o run") + kShort +
                       " && vqtrain encode run/model.h5 in -o again.fits"
                       " && hcluster run/codes.fits -o out --clusters 2"
                       " && hcluster assign out again.fits -o more.csv"));
  const auto flags =
      std::get<io::Integers>(io::read_codes("run/codes.fits").measurements.at(0).values);
  for (std::size_t i = 0; i < 12; ++i) {
    EXPECT_EQ(flags.at(i) & kMasked, i == 11 ? kMasked : 0);
  }
  EXPECT_EQ(std::stoi(io::Hdf5File::open("ready.h5").read_ids("flags", {11, 12}).at(0)) & kMasked,
            kMasked);
  const std::string expected = fmt::format("flags\n{}\n", fmt::join(flags, "\n"));
  EXPECT_EQ(run("cut -d, -f4 out/clusters.csv").out, expected);
  EXPECT_EQ(run("cut -d, -f8 more.csv").out, expected);
}

TEST_F(Inputs, EncodingTakesTheModelsBoxAndRefusesStampsPreparedOtherwise) {
  ASSERT_TRUE(succeeds(std::string("vqtrain in -o run --box 40") + kShort));
  ASSERT_TRUE(succeeds("vqtrain encode run/model.h5 in -o same.fits"));
  EXPECT_EQ(io::read_codes("same.fits").codes, io::read_codes("run/codes.fits").codes);
  EXPECT_TRUE(contains(run("vqtrain encode run/model.h5 in -o wide.fits --box 64").err,
                       "the model was trained with box 40, not 64"));
  EXPECT_NE(io::read_codes("wide.fits").codes, io::read_codes("same.fits").codes);
  EXPECT_TRUE(
      refuses("vqtrain encode run/model.h5 in -o x.fits --clip-sigma 1", 2, "--clip-sigma"));

  ASSERT_TRUE(succeeds(
      "vqtrain prepare in -o one.h5 --recipe paper --box 40 && vqtrain prepare in -o other.h5"));
  ASSERT_TRUE(succeeds(std::string("vqtrain in -o paper --clip-sigma 3") + kSmall));
  EXPECT_TRUE(refuses("vqtrain encode paper/model.h5 one.h5 -o x.fits --quiet", 1,
                      "clip_sigma 1.0, not 3.0"));
  EXPECT_TRUE(refuses("vqtrain encode paper/model.h5 other.h5 -o x.fits --quiet", 1,
                      "was prepared with other"));
  ASSERT_TRUE(succeeds(std::string("vqtrain one.h5 -o ready") + kSmall));
  EXPECT_EQ(summary("ready")["settings"]["reading"]["box"], 40);

  ASSERT_TRUE(succeeds("(echo id,r; for i in $(seq -w 0 11); do echo g$i,5; done) >radii.csv"));
  ASSERT_TRUE(succeeds(std::string("vqtrain in -o sized --catalogue radii.csv --radius-column r "
                                   "--radius-unit pixel") +
                       kShort));
  EXPECT_EQ(io::read_codes("sized/codes.fits").codes, io::read_codes("same.fits").codes);
  EXPECT_TRUE(refuses("vqtrain encode sized/model.h5 in -o x.fits", 1, "sized by their radii"));
}

TEST_F(Inputs, IdenticalImagesTrainAndTheirCollapsedCodebookIsReported) {
  ASSERT_TRUE(succeeds("mkdir same; for i in $(seq 12); do cp in/g00.fits same/$i.fits; done"));
  for (const std::string learning : {"", " --ema"}) {
    const Outcome paper = run("vqtrain same -o run --force --codebook 200" + learning + kSmall);
    EXPECT_TRUE(contains(paper.err, "the codebook has collapsed")) << learning;
    EXPECT_EQ(summary("run")["silhouette"], 0);
    EXPECT_TRUE(succeeds("hcluster run/codes.fits -o out --force"));
    EXPECT_EQ(summary("out")["clusters"], 1);
    EXPECT_TRUE(succeeds("vqtrain same -o run --force" + learning + kShort));
  }
}

TEST_F(Inputs, EveryOutputRecordsHowItWasMadeAndPassesFitsverify) {
  add_faults();
  ASSERT_TRUE(succeeds(std::string("vqtrain in -o run --seed 18446744073709551615 --band \"o'\"") +
                       kShort +
                       " && hcluster run/codes.fits -o out --clusters 2 --seed 3 && "
                       "hcluster assign out run/codes.fits -o more.fits && "
                       "hcluster assign out run/codes.fits -o more.csv"));
  const std::string model = summary("run")["model_checksum"];
  for (const char* path : {"run/codes.fits", "out/clusters.fits", "more.fits"}) {
    const Outcome verdict = run(std::string("fitsverify ") + path);
    EXPECT_TRUE(contains(verdict.out, "0 warning(s) and 0 error(s)"));
    const io::FitsFile file = io::FitsFile::open(path);
    ASSERT_TRUE(file.move_to(1));
    EXPECT_EQ(file.text("CREATOR"), io::creator());
    EXPECT_EQ(file.provenance().model_checksum, model);
    EXPECT_EQ(file.provenance().seed, *path == 'r' ? UINT64_MAX : 3);
    EXPECT_TRUE(
        contains(nlohmann::json::parse(file.provenance().options).dump(), R"("band":"o'")"));
  }
  EXPECT_EQ(io::Hdf5File::open("out/tree.h5").attribute("model_checksum"), model);
  for (const auto& record :
       {summary("out"), nlohmann::json::parse(io::read_file("more.csv.json"))}) {
    EXPECT_EQ(record["model_checksum"], model);
    EXPECT_EQ(record["seed"], 3);
    EXPECT_EQ(record["options"]["clusters"], 2);
  }
}

TEST_F(Inputs, OneChangedBitInAResultIsRefusedByName) {
  ASSERT_TRUE(succeeds(std::string("vqtrain in -o run") + kShort +
                       " && hcluster run/codes.fits -o out --clusters 3"));
  const auto damage = [](const io::Path& path, std::size_t at) {
    std::string bytes = io::read_file(path);
    bytes.at(at) = static_cast<char>(bytes.at(at) ^ 1);
    io::write_file("bad" + path.extension().string(), bytes);
  };
  damage("run/codes.fits", io::read_file("run/codes.fits").find("g05") + 70);
  for (const char* command : {"hcluster bad.fits -o x", "hcluster assign out bad.fits -o x.csv",
                              "hcluster similar bad.fits g00"}) {
    EXPECT_TRUE(refuses(command, 1, "bad.fits: is damaged"));
  }
  damage("run/model.h5", std::filesystem::file_size("run/model.h5") - 3);
  EXPECT_TRUE(refuses("vqtrain encode bad.h5 in -o x.fits", 1, "bad.h5: "));
  damage("out/tree.h5", std::filesystem::file_size("out/tree.h5") - 3);
  EXPECT_TRUE(refuses("hcluster assign bad.h5 run/codes.fits -o x.csv", 1, "bad.h5: "));
}

}  // namespace
}  // namespace vqmorph::test
