// From a folder of survey cutouts to results that can be published.
#include "io/formats/png.hpp"
#include "pipeline/class_folder.hpp"
#include "pipeline/distributed/jobs.hpp"
#include "pipeline/exploring/similar.hpp"
#include "pipeline/run_folder.hpp"
#include "pipeline/stamp_files.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/pipeline.hpp"

namespace vqmorph::test {
namespace {

namespace fs = std::filesystem;

class Downloads : public Pipeline {
 protected:
  /// Twelve galaxies, a degree apart, with a file for each band.
  void download(const io::Path& folder, Index first = 0) const {
    fs::remove_all(folder);
    for (Index i = 0; i < 12; ++i) {
      for (const auto& [band, gain] : {std::pair("g", 0.5F), {"r", 1.F}, {"z", 2.F}}) {
        std::vector<float> pixels;
        for (const float pixel : std::span(galaxies.pixels).subspan((first + i) * 4096, 4096)) {
          pixels.push_back(gain * pixel);
        }
        write_hdus(folder / fmt::format("{:02}_{}.fits", i, band),
                   {{pixels, wcs_cards(100.1234567 + static_cast<double>(i), 64)}});
      }
    }
  }

  static void train(const io::Path& input, const io::Path& run, const std::string& band = "") {
    RunFolder({run}, true).run(ImageSource({{input}, {.band = band}}), small("types"));
  }

  /// Returns what it said.
  static std::string cluster(const io::Path& run, const io::Path& out) {
    std::string said;
    const Codes codes = Codes::load(run);
    ClassFolder({out}, codes, {.page = false},
                {.on_note = [&](const std::string& line) { said += line; }})
        .write(Classes::fit(codes, {.clusters = 2}));
    return said;
  }
};

TEST_F(Downloads, PositionsReachEveryResultAndPicturesAreInColour) {
  download("cut");
  train("cut", "run");
  cluster("run", "out");
  Ranks alone;
  encode_to_file(Model::load("run"), {{"cut"}}, {}, {"again.fits"}, alone);
  assign_to_file("out", "run", 0, {"assigned.csv"}, alone);
  EXPECT_NEAR(column<io::Reals>(Codes::load("again.fits").positions, "ra").at(3), 103.1234567,
              1e-9);
  EXPECT_TRUE(contains(io::read_file("out/clusters.csv"), ",103.1234567,"));
  EXPECT_TRUE(contains(io::read_file("assigned.csv"), ",103.1234567,"));
  const io::Table similar =
      find_similar(CodesSource("run"), {.examples = {"00_r"}, .count = 11}).table;
  EXPECT_NEAR(column<io::Reals>(similar, "ra").at(4),
              100.1234567 + std::stod(column<io::Texts>(similar, "id").at(4)), 1e-9);
  EXPECT_TRUE(contains(io::read_file("out/clusters.fits"), "= 'deg "));

  const io::Raster sheet = io::decode_png(io::read_file("out/montages/cluster_001.png"), "");
  ASSERT_EQ(sheet.channels, 3);
  const Index centre = 3 * (50 * sheet.width + 50);
  EXPECT_GT(sheet.sample(centre), 2 * sheet.sample(centre + 2));
}

TEST_F(Downloads, SeveralBandsEnterTheCodeAndCanBePrepared) {
  download("cut");
  train("cut", "run", "g,r,z");
  const Model model = Model::load("run");
  EXPECT_EQ(model.recipe().network.stamp.bands, 3);
  write_prepared(ImageSource({{"cut"}, {.band = "g,r,z"}}), default_recipe(), {"stamps.h5"});
  const Features features = model.embed(ImageSource({{"cut"}}));
  EXPECT_EQ(model.embed(ImageSource({{"stamps.h5"}})).values, features.values);
  EXPECT_NE(model.embed(ImageSource({{"cut"}, {.band = "z,r,g"}})).values, features.values);
  EXPECT_TRUE(fails_with("give `band` g,r,z", [] { train("stamps.h5", "other"); }));
}

TEST_F(Downloads, MontagesShowOnlyTheImagesThatWereEncoded) {
  download("project/cut");
  train(fs::absolute("project/cut"), "project/run");
  EXPECT_FALSE(
      contains(io::read_file("project/run/codes.fits"), fs::current_path().filename().string()));
  fs::copy("project", "copy", fs::copy_options::recursive);
  fs::copy("project/run", "alone");
  EXPECT_FALSE(contains(cluster("alone", "a"), "images"));
  download("project/cut", 20);
  EXPECT_FALSE(contains(cluster("copy/run", "b"), "images"));
  EXPECT_TRUE(contains(cluster("project/run", "c"), "not those that were encoded"));
  EXPECT_FALSE(fs::exists("c/overview.png"));
}

TEST_F(Downloads, OurOwnResultsAreNotTakenForInput) {
  download("top/cut");
  train("top/cut", "top/cut");
  EXPECT_NO_THROW(train("top/cut", "top/cut"));
  download("other/a");
  write_prepared(ImageSource({{"other"}}), default_recipe(), {"other/stamps.h5"});
  fs::copy("top/cut/codes.fits", "other/mine.fits");
  EXPECT_EQ(ImageSource({{"other"}}).files().size(), 12U);
}

TEST_F(Downloads, AFolderTakesOneJobAtATime) {
  {
    const RunFolder first({"deep/run", true}, false);
    EXPECT_TRUE(fails_with("another job", [] { return RunFolder({"deep/run/", true}, false); }));
  }
  EXPECT_EQ(names_in("."), Names{});
}

TEST_F(Downloads, APicturesAngleIsThatOfTheImageThatLooksTheSame) {
  Picture picture{64, 64, {}};
  std::vector<float> upright(4096);
  for (Index i = 0; i < 4096; ++i) {
    const double x = static_cast<double>(i % 64) - 31.5;
    const double y = 31.5 - std::floor(static_cast<double>(i) / 64);
    const double light = 200 * std::exp(-std::hypot(2 * x + y, 3 * (2 * y - x)) / 12);
    picture.pixels.push_back(
        static_cast<std::uint8_t>(light + 10 + static_cast<double>(i * i % 7 % 3)));
    upright[(63 - i / 64) * 64 + i % 64] = picture.pixels.back();
  }
  io::write_png("a.png", picture);
  write_hdus("b.fits", {{upright}});
  const Codes codes = Model::fit(images, small("types")).encode(ImageSource({{"a.png", "b.fits"}}));
  for (const double angle : column<io::Reals>(codes.measurements, "position_angle")) {
    EXPECT_NEAR(angle, 26.6, 2);
  }
  EXPECT_TRUE(codes.positions.empty());
}

}  // namespace
}  // namespace vqmorph::test
