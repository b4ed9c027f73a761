#include "io/results/codes_file.hpp"
#include "tests/cli/fixture.hpp"

namespace vqmorph::test {
namespace {

/// Two classes: a and b, and c.
class Assign : public Programs {
 protected:
  void SetUp() override {
    Programs::SetUp();
    write("codes.fits", {"a", "b", "=c"}, {4, {0, 0, 0, 0, 0, 0, 0, 1, 5, 5, 5, 5}});
    ASSERT_TRUE(succeeds("hcluster codes.fits -o out --method ward --clusters 2"));
  }

  static void write(const io::Path& path, io::Ids ids, CodeMatrix codes, std::string model = "m1") {
    io::write_codes(
        path, {std::move(ids), std::move(codes), {}, 16, {"{}", 0, std::move(model)}, {}}, ".");
  }
};

TEST_F(Assign, GivesClassDistanceMarginAndOutlierScoreInInputOrder) {
  ASSERT_EQ(run("cut -d, -f1,2 out/clusters.csv").out, "id,cluster\na,2\nb,2\n'=c,1\n");
  EXPECT_EQ(summary("out")["assigned_back"], 1);
  write("new.fits", {"18446744073709551615", "+x"}, {4, {5, 5, 5, 9, 0, 0, 0, 0}});
  ASSERT_TRUE(succeeds("hcluster assign out new.fits -o new.csv"));
  EXPECT_EQ(run("cut -d, -f1-7 new.csv").out,
            "id,cluster,confidence,distance,margin,outlier,next_cluster\n"
            "18446744073709551615,1,,0.25,0.6875,1,2\n'+x,2,,0.0625,0.9375,0,1\n");
  ASSERT_TRUE(succeeds("hcluster assign out new.fits -o table.fits"));
  const io::FitsFile fits = io::FitsFile::open("table.fits");
  ASSERT_EQ(fits.move_to(1), BINARY_TBL);
  EXPECT_EQ(io::TableReader(fits).ids(), (io::Ids{"18446744073709551615", "+x"}));
  EXPECT_EQ(std::get<io::Reals>(io::TableReader(fits).column("margin").values),
            (io::Reals{0.6875, 0.9375}));
}

TEST_F(Assign, OneTextIdInTheLastShardMakesThemAllText) {
  io::Ids ids;
  for (int i = 0; i < 3000; ++i) {
    ids.push_back(std::to_string(i));
  }
  ids.back() = "the last of them";
  write("new.fits", ids, {4, std::vector<Code>(12000)});
  ASSERT_TRUE(succeeds("hcluster assign out new.fits -o table.fits"));
  const io::FitsFile fits = io::FitsFile::open("table.fits");
  ASSERT_EQ(fits.move_to(1), BINARY_TBL);
  EXPECT_EQ(io::TableReader(fits).ids(), ids);

  ids.back() = "7";
  write("twice.fits", ids, {4, std::vector<Code>(12000)});
  EXPECT_TRUE(refuses("hcluster assign out twice.fits -o t.csv", 1, "the id 7 occurs twice"));
}

TEST_F(Assign, BadInputGetsOneLineAndLeavesNothing) {
  write("other.fits", {"x"}, {4, {0, 0, 0, 0}}, "m2");
  write("unnamed.fits", {"x"}, {4, {0, 0, 0, 0}}, "");
  write("short.fits", {"x"}, {3, {0, 0, 0}});
  for (const std::string name : {"other", "unnamed", "short"}) {
    EXPECT_TRUE(refuses("hcluster assign out " + name + ".fits -o t.csv", 1, "another model"));
  }
  EXPECT_TRUE(refuses("hcluster assign . codes.fits -o t.csv", 1, "tree.h5: No such file"));
  EXPECT_TRUE(refuses("hcluster assign out codes.fits -o t.txt", 2, ".csv or .fits"));
  EXPECT_TRUE(refuses("hcluster assign out codes.fits -o out/clusters.csv", 1, "--force"));
  EXPECT_TRUE(refuses("hcluster assign out codes.fits -o codes.fits --force", 1, "an input"));
}

TEST_F(Assign, SimilarListsTheNearestOthers) {
  EXPECT_EQ(run("hcluster similar codes.fits b").out,
            "id,distance,mismatches\na,0.25,1\n'=c,1,4\n");
  EXPECT_EQ(run("hcluster similar codes.fits =c -n 1").out, "id,distance,mismatches\na,1,4\n");
  EXPECT_TRUE(refuses("hcluster similar codes.fits z", 1, "has no galaxy z"));
  EXPECT_TRUE(refuses("hcluster similar codes.fits a >/dev/full", 1, "No space left"));
}

}  // namespace
}  // namespace vqmorph::test
