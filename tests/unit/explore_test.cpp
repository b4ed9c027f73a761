#include <gtest/gtest.h>

#include <ranges>
#include <set>

#include "base/random.hpp"
#include "cluster/hamming_index.hpp"
#include "explore/atlas.hpp"
#include "explore/best_rows.hpp"
#include "explore/nearest_neighbours.hpp"
#include "io/formats/text_table.hpp"
#include "io/tables/labels.hpp"
#include "pipeline/exploring/labelling.hpp"
#include "pipeline/exploring/similar.hpp"
#include "tests/support/pipeline.hpp"

namespace vqmorph::test {
namespace {

/// Galaxy i is of the family `kinds[i]`, and has another code than its family at so many positions.
Codes families(const std::vector<int>& kinds, double strays, std::uint64_t seed = 1) {
  Codes codes;
  codes.codes.positions = 64;
  codes.codebook = 16;
  Random random(seed);
  for (const int kind : kinds) {
    codes.ids.push_back(fmt::format("g{}", codes.ids.size()));
    for (int p = 0; p < 64; ++p) {
      codes.codes.values.push_back((random.chance(strays) ? random.bits() : hash_combine(kind, p)) %
                                   16);
    }
  }
  return codes;
}

std::vector<int> in_turn(int count, int kinds) {
  std::vector<int> all(count);
  std::ranges::generate(all, [i = 0, kinds]() mutable { return i++ % kinds; });
  return all;
}

io::Categories first_labels(const std::vector<int>& kinds, std::size_t count) {
  io::CategoryCollector words("kind", kinds.size());
  for (std::size_t row = 0; row < count; ++row) {
    words.add(row, std::to_string(kinds[row]));
  }
  return words.finish();
}

Codes reversed(const Codes& codes) {
  Members rows(codes.ids.size());
  std::iota(rows.rbegin(), rows.rend(), 0);
  return {codes.select(rows)};
}

TEST(HammingSearch, FindsWhatSortingEveryDistanceDoes) {
  for (const auto& [positions, alphabet] : {std::pair(64, 16), {3, 2}, {130, 300}}) {
    Random random(positions);
    CodeMatrix codes{positions, std::vector<Code>(Index{1300} * positions)};
    std::ranges::generate(codes.values, [&, n = alphabet] { return random.below(n); });
    Members some(70);
    std::iota(some.begin(), some.end(), 500);
    const HammingIndex index(codes);
    for (const bool with_ties : {false, true}) {
      const auto found = index.nearest(codes.select(some), 25, with_ties);
      for (std::size_t q = 0; q < some.size(); ++q) {
        std::vector<HammingIndex::Match> all;
        all.reserve(codes.rows());
        for (Index row = 0; row < codes.rows(); ++row) {
          all.push_back(
              {std::inner_product(codes.row(row).begin(), codes.row(row).end(),
                                  codes.row(some[q]).begin(), 0, std::plus(), std::not_equal_to()),
               row});
        }
        std::ranges::sort(all);
        std::erase_if(all, [&, last = all[24]](auto match) {
          return with_ties ? match.mismatches > last.mismatches : match > last;
        });
        ASSERT_EQ(found[q], all) << positions;
      }
    }
    EXPECT_THROW(std::ignore = index.nearest({positions, std::vector<Code>(positions, 600)}, 1),
                 Error);
  }
}

TEST(NearestNeighbours, AreThoseOfThePlainDistances) {
  Random random(2);
  for (const Index count : {1, 7, 200}) {
    Descriptors references{5, std::vector<float>(5 * count)};
    Descriptors queries{5, std::vector<float>(Index{5} * 11)};
    for (Descriptors* all : {&references, &queries}) {
      std::ranges::generate(all->values, [&] { return random.normal(); });
    }
    std::vector<std::vector<NearNeighbour>> found(11);
    for_nearest(references, queries, 20, [&](Index row, std::span<const NearNeighbour> near) {
      found[row].assign(near.begin(), near.end());
    });
    for (Index q = 0; q < 11; ++q) {
      std::vector<NearNeighbour> all(count);
      for (std::int32_t row = 0; row < count; ++row) {
        all[row].row = row;
        for (Index i = 0; i < 5; ++i) {
          all[row].squared_distance += std::pow(references.row(row)[i] - queries.row(q)[i], 2.F);
        }
      }
      std::ranges::sort(all);
      ASSERT_EQ(std::ssize(found[q]), std::min<Index>(count, 20));
      for (std::size_t i = 0; i < found[q].size(); ++i) {
        EXPECT_EQ(found[q][i].row, all[i].row);
        EXPECT_NEAR(found[q][i].squared_distance, all[i].squared_distance, 1e-4);
      }
    }
  }
}

TEST(Anomaly, RanksARareFamilyFirstAndAnArtefactApartInAnyOrder) {
  std::vector<int> kinds = in_turn(300, 3);
  std::fill_n(kinds.begin(), 4, 7);
  kinds[4] = 8;
  Codes codes = families(kinds, 0.3);
  io::Reals artefact(300);
  io::Integers flags(300);
  artefact[4] = 0.99;
  flags[4] = kUntrusted;
  codes.measurements = {{"flags", flags}, {"p_artefact", artefact}, {"p_unclear", io::Reals(300)}};
  const io::Table table = Atlas::fit(codes).columns(codes);
  io::Reals anomaly = column<io::Reals>(table, "anomaly");
  const Members top = strangest_rows(codes, anomaly, false, 4);
  EXPECT_EQ(std::set(top.begin(), top.end()), (std::set<Index>{0, 1, 2, 3}));
  EXPECT_EQ(strangest_rows(codes, anomaly, true, 4), Members{4});
  EXPECT_LT(anomaly[4], 0.5);

  const Codes other = reversed(codes);
  const io::Table again = Atlas::fit(other).columns(other);
  for (const char* name : {"anomaly", "map_x", "map_y"}) {
    EXPECT_TRUE(std::ranges::equal(column<io::Reals>(table, name),
                                   column<io::Reals>(again, name) | std::views::reverse))
        << name;
  }
  std::ranges::sort(anomaly);
  EXPECT_NEAR(anomaly[150], 1, 0.02);
}

TEST(Map, KeepsFamiliesTogetherEvenBeyondTheGalaxiesThatAreLaidOut) {
  const Codes codes = families(in_turn(3600, 3), 0.3);
  const Atlas atlas = Atlas::fit(codes);
  const Layout first_two = [](const Descriptors& anchors) {
    std::vector<float> plane;
    for (Index row = 0; row < anchors.rows(); ++row) {
      plane.insert(plane.end(), {anchors.row(row)[0], anchors.row(row)[1]});
    }
    return plane;
  };
  for (const Places& places :
       {atlas.principal_components(atlas.space.describe(codes)), atlas.lay_out(codes, first_two)}) {
    const auto apart = [&](Index a, Index b) {
      return std::hypot(places.x[a] - places.x[b], places.y[a] - places.y[b]);
    };
    for (Index row = 0; row < 3600; ++row) {
      ASSERT_LT(apart(row, row % 3), apart(row, (row + 1) % 3)) << row;
    }
  }
}

TEST(Map, OfOneGalaxyOrOfIdenticalOnesIsFinite) {
  for (const int count : {1, 30}) {
    const Codes codes = families(in_turn(count, 1), 0);
    for (const io::Column& column : Atlas::fit(codes).columns(codes)) {
      EXPECT_NEAR(std::get<io::Reals>(column.values).front(), 0, 1e-3) << column.name;
    }
  }
}

TEST(Labelling, IsCalibratedAndItsHeldOutAccuracyIsHonest) {
  const std::vector<int> kinds = in_turn(3000, 4);
  const Labelling result = spread_labels(families(kinds, 0.89), first_labels(kinds, 200));
  double right = 0;
  double claimed = 0;
  for (std::size_t row = 200; row < kinds.size(); ++row) {
    right += column<io::Integers>(result.table, "label")[row] == kinds[row] ? 1.0 / 2800 : 0;
    claimed += column<io::Reals>(result.table, "probability")[row] / 2800;
  }
  EXPECT_GT(right, 0.4);
  EXPECT_LT(right, 0.9);
  EXPECT_NEAR(claimed, right, 0.06);
  EXPECT_NEAR(result.accuracy, right, 0.08);
}

TEST(Labelling, EstimatesTheSamplesAccuracyThoughItsSuggestionsAreHard) {
  const std::vector<int> kinds = in_turn(3000, 4);
  const Codes codes = families(kinds, 0.85);
  const io::Categories truth = first_labels(kinds, 3000);
  io::Categories given = first_labels(kinds, 8);
  const Labeller labeller(codes);
  for (int round = 0; round < 10; ++round) {
    for (const Index row : labeller.learn(given, 40).suggested) {
      given.of[row] = truth.of[row];
    }
  }
  const Labelling result = spread_labels(codes, given);
  double right = 0;
  for (std::size_t row = 0; row < kinds.size(); ++row) {
    const bool hit = column<io::Integers>(result.table, "label")[row] == kinds[row];
    right += hit && given.of[row] == io::Categories::kNone ? 1.0 / (3000 - 408) : 0;
  }
  EXPECT_NEAR(static_cast<double>(result.sample.drawn), 100, 2);
  EXPECT_LT(result.sample.low, right);
  EXPECT_GE(result.sample.high, right);
  EXPECT_LT(result.accuracy, result.sample.low);
  // Of 200 errors among 1,000 galaxies, 110 are among the 100 + 300 that have labels.
  EXPECT_NEAR(SampleAccuracy::of(80, 100).of_rest(1000, 400, 110).value, 0.85, 1e-9);
  EXPECT_NEAR(SampleAccuracy::of(8, 10).low, 0.4902, 1e-4);
  EXPECT_NEAR(SampleAccuracy::of(8, 10).high, 0.9433, 1e-4);
}

TEST(Labelling, PromisesLittleFromLabelsThatMeanNothing) {
  const Labelling result =
      spread_labels(families(in_turn(900, 1), 1), first_labels(in_turn(900, 2), 100));
  const auto others = std::span(column<io::Reals>(result.table, "probability")).subspan(100);
  EXPECT_LT(std::reduce(others.begin(), others.end()) / 800, 0.62);
}

TEST(Labelling, PromisesLittleFromOneLabelOfEachKind) {
  for (const int kinds : {2, 6}) {
    const Labelling result =
        spread_labels(families(in_turn(300, 1), 1), first_labels(in_turn(300, kinds), kinds));
    const auto others = std::span(column<io::Reals>(result.table, "probability")).subspan(kinds);
    EXPECT_LT(std::reduce(others.begin(), others.end()) / (300 - kinds), 1.0 / kinds + 0.2);
  }
}

TEST(Labelling, KeepsGivenLabelsAndSuggestsAFamilyThatHasNone) {
  std::vector<int> kinds = in_turn(300, 2);
  std::fill_n(kinds.begin() + 200, 50, 5);
  const Codes codes = families(kinds, 0.3);
  kinds[0] = 1;  // A slip.
  const Labelling result = spread_labels(codes, first_labels(kinds, 20), 3);
  EXPECT_EQ(column<io::Integers>(result.table, "label")[0], 1);
  EXPECT_EQ(column<io::Integers>(result.table, "second_label")[0], 0);
  EXPECT_EQ(io::format_csv(result.confusion), "given,as 0,as 1\n0,9,0\n1,1,10\n");
  EXPECT_EQ(kinds.at(std::stoi(result.suggested.at(0).substr(1))), 5);

  io::Categories backwards = first_labels(kinds, 20);
  std::ranges::reverse(backwards.of);
  EXPECT_EQ(spread_labels(reversed(codes), backwards, 3).summary(), result.summary());
}

TEST(Similar, CounterExamplesPushTheirKindDownAndPartsDoNotMatter) {
  Codes codes = families(in_turn(20'000, 4), 0.3);
  // The first is half of family 0 and half of family 1.
  std::copy_n(codes.codes.row(1).begin(), 32, codes.codes.values.begin());
  const CodesSource source(codes);
  for (const int unwanted : {0, 1}) {
    const Similar found =
        find_similar(source, {.examples = {"g0"}, .unlike = {fmt::format("g{}", 4 + unwanted)}});
    for (const std::string& id : found.matches.ids) {
      EXPECT_EQ(std::stoi(id.substr(1)) % 4, 1 - unwanted);
    }
  }
  const Codes other = reversed(codes);
  for (const io::Ids& examples : {io::Ids{"g19999"}, io::Ids{"g2", "g19998"}}) {
    EXPECT_EQ(io::format_csv(find_similar(source, {.examples = examples, .count = 50}).table),
              io::format_csv(
                  find_similar(CodesSource(other), {.examples = examples, .count = 50}).table));
  }
}

class UserLabels : public InFolder {
 protected:
  io::Ids ids{"007", "7", "=x", "18446744073709551615", "a,b"};
};

TEST_F(UserLabels, AreTheSameHoweverTheyWereSaved) {
  for (const char* text :
       {"id,kind\n007,2\n7,10\n=x,\n", "id;kind\r\n007;2.0\r\n7;10.0\r\n'=x;nan\r\n",
        "kind objid\n2 007\n10 7\n-99 =x\n2 007\n"}) {
    io::write_file("t.csv", text);
    io::Texts notes;
    const io::Categories found = io::read_categories("t.csv", ids, "", "", notes);
    EXPECT_EQ(found.names, (io::Texts{"2", "10"})) << text;
    EXPECT_EQ(found.of, (std::vector<std::int16_t>{0, 1, -1, -1, -1})) << text;
  }
}

TEST_F(UserLabels, AreTheSameWithNoBreakSpaces) {
  EXPECT_EQ(io::label_in("barred\u00a0spiral\u00a0"), "barred spiral");
}

TEST_F(UserLabels, OfWordsOrClassNumbersAreCategoriesAndAmountsAreNot) {
  io::write_file("t.csv",
                 "id,word,class,mass,late\n007,Sb,1,9.5,1\n7,SB,3,10,0\n=x,none,1,11,"
                 "1\n18446744073709551615,,3,9.5,0\n");
  const io::LabelTable table = io::read_labels("t.csv", ids);
  ASSERT_EQ(table.categories.size(), 2);
  EXPECT_EQ(table.categories[0].names, (io::Texts{"SB", "Sb", "none"}));
  EXPECT_EQ(table.categories[1].column, "class");
}

TEST(TerminalTable, LeavesOutEmptyColumns) {
  EXPECT_EQ(io::format_table(
                {{"a", io::Reals{1, NAN}}, {"b", io::Reals{NAN, NAN}}, {"c", io::Texts(2)}}, 0),
            "a\n1\n-\n");
}

}  // namespace
}  // namespace vqmorph::test
