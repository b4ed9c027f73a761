#include <fmt/format.h>

#include "io/formats/fits_table.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/results/codes_file.hpp"
#include "tests/cli/fixture.hpp"

namespace vqmorph::test {
namespace {

/// Five simulated galaxies with made-up codes: 0, 2 and 4 are alike, and so are 1 and 3.
class Hcluster : public Programs {
 protected:
  void SetUp() override {
    Programs::SetUp();
    ASSERT_TRUE(succeeds("vqtrain simulate -n 5 -o sim.h5"));
    io::CodesFile file;
    for (int i = 0; i < 5; ++i) {
      file.ids.push_back(fmt::format("sim0_{:06}", i));
    }
    file.codes = {4, {0, 0, 0, 0, 7, 7, 7, 7, 0, 0, 0, 0, 7, 7, 7, 8, 0, 0, 0, 0}};
    io::write_codes("bare.fits", file, ".");
    file.rotated = file.codes;
    file.sources.inputs = {"sim.h5"};
    io::write_codes("codes.fits", file, ".");
  }
};

TEST_F(Hcluster, WardWritesTheClassesInInputOrderAndSciPysMatrix) {
  ASSERT_TRUE(succeeds("hcluster codes.fits -o out --method ward --clusters 2"));
  EXPECT_EQ(names_in("out"),
            (Names{"classes.csv", "clusters.csv", "clusters.fits", "montages", "overview.png",
                   "report.html", "summary.json", "tables", "tree.h5"}));
  EXPECT_EQ(
      run("cut -d, -f1,2 out/clusters.csv").out,
      "id,cluster\nsim0_000000,1\nsim0_000001,2\nsim0_000002,1\nsim0_000003,2\nsim0_000004,1\n");
  const io::FitsFile fits = io::FitsFile::open("out/clusters.fits");
  ASSERT_EQ(fits.move_to(1), BINARY_TBL);
  EXPECT_EQ(io::TableReader(fits).codes("cluster"), (CodeMatrix{1, {1, 2, 1, 2, 1}}));
  const auto top = static_cast<float>(std::sqrt((2 * 6 - 2 * 0.0625 * 3 / 2) / 5));
  EXPECT_EQ(io::Hdf5File::open("out/tree.h5").read_floats("linkage", {0, 0}, {4, 4}),
            (std::vector<float>{0, 2, 0, 2, 4, 5, 0, 3, 1, 3, 0.25, 2, 6, 7, top, 5}));
  EXPECT_TRUE(io::read_file("out/montages/cluster_002.png").starts_with("\x89PNG"));
}

TEST_F(Hcluster, LabelsGiveTheTableOfClassesAndChangeNoClass) {
  io::write_file("labels.csv", "id,ttype\nsim0_000000,-5\nsim0_000001,7\nsim0_000002,-5\n");
  const Outcome outcome =
      run("hcluster codes.fits -o out --method ward --clusters 2 --labels labels.csv");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "list 3 of the 5"));
  EXPECT_TRUE(contains(outcome.out, "balanced accuracy"));
  EXPECT_EQ(io::read_file("out/classes.csv"),
            "cluster,size,fraction,fraction_error,labelled,late,ttype,D_E,D_S0,D_eSp,D_lSp,D_Irr,"
            "barred,D_bar,D_"
            "nobar,bar,types,label_ttype\n"
            "1,3,0.6,0.200693,2,0,-5,1.5,,,0,,,,,,E,-5\n2,2,0.4,0.200693,1,1,7,0,,,3,,,,,,lSp,7\n");
  EXPECT_EQ(summary("out")["method"], "ward");
  EXPECT_EQ(summary("out")["early_late"]["in_sample"]["balanced"], 1);
  ASSERT_TRUE(succeeds("hcluster codes.fits -o blind --method ward --clusters 2"));
  EXPECT_EQ(io::read_file("out/clusters.csv"), io::read_file("blind/clusters.csv"));
}

TEST_F(Hcluster, TheDivisiveTreeServesAssignAndIsRefusedIfDamaged) {
  ASSERT_TRUE(succeeds("hcluster codes.fits -o out --clusters 2 && hcluster codes.fits -o one"));
  EXPECT_EQ(io::read_file("out/classes.csv"),
            "cluster,size,path,fraction,fraction_error\n1,3,A,0.6,0.200693\n2,2,B,0.4,0.200693\n");
  EXPECT_EQ(summary("out")["kept_when_rotated"], 1);
  EXPECT_EQ(io::Hdf5File::open("out/tree.h5").read_ids("nodes/size", {0, 3}),
            (io::Ids{"5", "3", "2"}));
  EXPECT_EQ(summary("one")["clusters"], 1);  // Five galaxies are too few to choose to split.
  EXPECT_TRUE(succeeds("hcluster assign one codes.fits -o one.csv"));

  io::Hdf5File file = io::Hdf5File::create("damaged.h5");
  file.set_format("tree", 1);
  file.set_attribute("method", "divisive");
  file.write("centres/shares", {4, 9, 2}, std::vector<float>(72));
  file.write("centres/quantiles", {2, 101}, std::vector<float>(202));
  file.write("splits/votes", {1, 4, 9}, std::vector<float>(36));
  file.write({"splits/node", io::Integers{7}});
  file.close();
  EXPECT_TRUE(refuses("hcluster assign damaged.h5 codes.fits -o t.csv", 1, "the tree is damaged"));
}

TEST_F(Hcluster, ForceLeavesNoMontageOfAnOldCluster) {
  ASSERT_TRUE(succeeds("hcluster codes.fits -o out --clusters 5"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o out --clusters 1", 1, "--force"));
  ASSERT_TRUE(succeeds("hcluster codes.fits -o out --clusters 1 --force"));
  EXPECT_EQ(names_in("out/montages"), Names{"cluster_001.png"});
}

TEST_F(Hcluster, TheReportsTablesGoWithItAndSpareTheUsersOwn) {
  ASSERT_TRUE(succeeds("hcluster codes.fits -o out --method ward --clusters 2"));
  EXPECT_TRUE(contains(io::read_file("out/tables/members.csv"), "2,outlier,sim0_00000"));
  EXPECT_TRUE(contains(io::read_file("out/tables/checks.csv"), "1,1,3,1,1\n"));
  io::write_file("out/tables/mine.csv", "mine");
  ASSERT_TRUE(succeeds("hcluster codes.fits -o out --force --no-report"));
  EXPECT_EQ(names_in("out/tables"), Names{"mine.csv"});
  EXPECT_FALSE(std::filesystem::exists("out/report.html"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o x --labels sim.csv --plane radius,mass", 1,
                      "--plane radius,mass"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o x --model sim.h5", 1, "not a vqmorph model"));
}

TEST_F(Hcluster, WithoutImagesItSaysSoAndTakesThemFromTheOption) {
  std::filesystem::rename("sim.h5", "moved.h5");
  EXPECT_TRUE(contains(run("hcluster codes.fits -o a --method ward").err, "no montages"));
  EXPECT_EQ(summary("a")["clusters"], 2);
  ASSERT_TRUE(succeeds("hcluster bare.fits -o b --clusters 2 --images moved.h5"));
  EXPECT_EQ(summary("b")["method"], "divisive");
  EXPECT_EQ(names_in("b/montages").size(), 2U);
}

TEST_F(Hcluster, BadInputGetsOneLineAndLeavesNothing) {
  io::write_file("labels.csv", "id,late\nother,1\n");
  std::filesystem::create_directory("run");
  io::write_file("run/model.h5", "a model");
  EXPECT_TRUE(refuses("hcluster absent.fits -o out", 1, "absent.fits: No such file"));
  EXPECT_TRUE(refuses("hcluster sim.h5 -o out", 1, "not a FITS file"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o out --clusters 6", 1, "too few galaxies"));
  EXPECT_TRUE(refuses("hcluster bare.fits -o out --method uneven", 1, "rotated copies"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o out --labels labels.csv", 1, "no id matches"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o out --images absent.h5", 1, "absent.h5"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o run --force", 1, "holds a training run"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o out --clusters 0", 2, "--clusters"));
  EXPECT_TRUE(refuses("hcluster codes.fits -o out --method median", 2, "--method"));
  EXPECT_TRUE(
      refuses("hcluster codes.fits -o out --method uneven --clusters 2", 2, "its own number"));
}

}  // namespace
}  // namespace vqmorph::test
