#include "io/formats/csv.hpp"
#include "tests/cli/fixture.hpp"

namespace vqmorph::test {
namespace {

class Exploring : public Programs {
 protected:
  using Texts = io::Texts;

  void SetUp() override {
    Programs::SetUp();
    ASSERT_TRUE(succeeds(
        "vqtrain simulate -n 80 -o sim.h5 && vqtrain encode builtin sim.h5 -o codes.fits"));
    ids = cells(io::read_file("sim.csv"), "id");
  }

  static Texts cells(const std::string& csv, const std::string& name) {
    Texts header;
    Texts found;
    io::parse_csv(csv, ',', [&](const Texts& row) {
      if (header.empty()) {
        header = row;
      } else {
        found.push_back(row.at(std::ranges::find(header, name) - header.begin()));
      }
    });
    return found;
  }

  Texts ids;
};

TEST_F(Exploring, AssignGivesTheAnomalyAndThePlaceThatClusteringDid) {
  ASSERT_TRUE(
      succeeds("hcluster codes.fits -o out --no-report && vqtrain encode builtin sim.h5 -o "
               "bare.fits --no-measure && hcluster assign out bare.fits -o again.csv"));
  for (const char* name : {"anomaly", "map_x", "map_y"}) {
    EXPECT_EQ(cells(io::read_file("again.csv"), name),
              cells(io::read_file("out/clusters.csv"), name));
  }
}

TEST_F(Exploring, SimilarTakesSeveralExamplesANewImageAndASecondFile) {
  const std::string three =
      fmt::format("hcluster similar codes.fits {} {} --unlike {} -n 500", ids[0], ids[1], ids[2]);
  Texts found = cells(run(three).out, "id");
  found.insert(found.end(), ids.begin(), ids.begin() + 3);
  EXPECT_TRUE(std::ranges::is_permutation(found, ids));

  ASSERT_TRUE(succeeds(
      "vqtrain simulate -n 1 -o one.h5 && vqtrain encode builtin one.h5 -o one.fits --no-measure"));
  for (const char* by : {"code", "shape"}) {
    for (const std::string& examples : {std::string("codes.fits --image one.h5"),
                                        "one.fits " + ids[0] + " --search codes.fits"}) {
      const Outcome outcome = run(fmt::format("hcluster similar {} -n 1 --by {}", examples, by));
      EXPECT_EQ(cells(outcome.out, "id"), Texts{ids[0]}) << outcome.err;
      EXPECT_EQ(cells(outcome.out, "distance"), Texts{"0"});
    }
  }
  ASSERT_TRUE(
      succeeds(three + " --image one.h5 --gallery g.html && " + three + " --gallery g.png"));
  const std::string page = io::read_file("g.html");
  EXPECT_FALSE(contains(page, "no picture"));
  EXPECT_TRUE(contains(page, "<figcaption>" + ids[79] + "<"));
  EXPECT_TRUE(io::read_file("g.png").starts_with("\x89PNG"));

  EXPECT_TRUE(refuses(three + " --gallery g.png --quiet", 1, "--force"));
  EXPECT_TRUE(refuses(three + " --gallery g.txt", 2, ".html or .png"));
  EXPECT_TRUE(refuses(three + " --by code", 2, "one example"));
  EXPECT_TRUE(refuses(three + " --unlike " + ids[0], 2, "both"));
  EXPECT_TRUE(refuses("hcluster similar codes.fits", 2, "--image"));
  ASSERT_TRUE(succeeds(std::string("vqtrain sim.h5 -o run") + kSmall));
  EXPECT_TRUE(refuses(three + " --search run", 1, "different models"));
  EXPECT_TRUE(refuses(three + " --image one.h5 --model run", 1, "not the model"));
}

TEST_F(Exploring, LabelSpreadsWordsAndRefusesWhatItCannot) {
  const Texts late = cells(io::read_file("sim.csv"), "late");
  std::string mine = "id,kind,one\n";
  for (std::size_t row = 0; row < 30; ++row) {
    mine += fmt::format("{},{},x\n", ids[row], late[row] == "1" ? "=late" : "early");
  }
  io::write_file("mine.csv", mine);
  const std::string label = "hcluster label codes.fits --labels mine.csv ";
  const Outcome outcome = run(label + "--column kind -o all.csv");
  EXPECT_TRUE(contains(outcome.out, "Most worth labelling next")) << outcome.err;
  const std::string table = io::read_file("all.csv");
  EXPECT_EQ(cells(table, "id"), ids);
  int right = 0;
  for (std::size_t row = 0; const std::string& found : cells(table, "label")) {
    right += found == (late[row++] == "1" ? "'=late" : "early") ? 1 : 0;
  }
  EXPECT_GE(right, 66);
  EXPECT_EQ(nlohmann::json::parse(io::read_file("all.csv.json"))["suggested"].size(), 20);

  ASSERT_TRUE(
      succeeds("vqtrain simulate -n 60 --seed 1 -o more.h5 && "
               "vqtrain encode builtin more.h5 -o more.fits --no-measure && " +
               label + "--column kind --apply more.fits -o applied.csv"));
  const std::string applied = io::read_file("applied.csv");
  const Texts truth = cells(io::read_file("more.csv"), "late");
  EXPECT_EQ(cells(applied, "given"), Texts(60, "0"));
  right = 0;
  for (std::size_t row = 0; const std::string& found : cells(applied, "label")) {
    right += found == (truth[row++] == "1" ? "'=late" : "early") ? 1 : 0;
  }
  EXPECT_GE(right, 45);
  ASSERT_TRUE(succeeds("vqtrain sim.h5 -o own --steps 2"));
  EXPECT_TRUE(refuses(label + "--column kind --apply own -o t.csv", 1, "different models"));

  EXPECT_TRUE(refuses(label + "-o t.csv", 1, "id, kind, one"));
  EXPECT_TRUE(refuses(label + "--column one -o t.csv", 1, "only the label 'x'"));
  EXPECT_TRUE(refuses(label + "--column kind -o mine.csv --force", 1, "an input"));
  io::append_to_file("mine.csv", ids[0] + ",ring,x\n");
  EXPECT_TRUE(refuses(label + "--column kind -o t.csv", 1, "listed twice"));
}

TEST_F(Exploring, ClassesAreDescribedByCategories) {
  std::string mine = "id,word,number\n";
  for (std::size_t row = 0; row < 8; ++row) {
    mine += fmt::format("{},{},{}\n", ids[row], row < 6 ? "ring" : "bar",
                        std::array{1, 1, 1, 1, 9, 9, 5, 9}.at(row));
  }
  io::write_file("mine.csv", mine);
  ASSERT_TRUE(succeeds("hcluster codes.fits -o out --clusters 1 --labels mine.csv"));
  const std::string classes = io::read_file("out/classes.csv");
  EXPECT_EQ(cells(classes, "label_word"), Texts{"ring"});
  EXPECT_EQ(cells(classes, "purity_word"), Texts{"0.75"});
  EXPECT_EQ(cells(classes, "label_number"), Texts{"1"});  // The median is 3, which none has.
  EXPECT_TRUE(contains(io::read_file("out/tables/categories.csv"), "word,bar,1,2,0.25,1\n"));

  ASSERT_TRUE(succeeds("hcluster codes.fits -o many --clusters 12"));
  EXPECT_EQ(io::find_duplicate(cells(io::read_file("many/tables/members.csv"), "id")),
            std::nullopt);
  ASSERT_TRUE(
      succeeds("vqtrain simulate -n 9 -o few.h5 && vqtrain encode builtin few.h5 -o few.fits"));
  EXPECT_TRUE(refuses("hcluster explore many --codes few.fits", 1, "not the codes"));
}

}  // namespace
}  // namespace vqmorph::test
