#include <gtest/gtest.h>

#include <cmath>

#include "cluster/accuracy.hpp"
#include "cluster/dominance.hpp"

namespace vqmorph {
namespace {

Label typed(double ttype, std::optional<bool> bar = std::nullopt) { return {{}, ttype, bar}; }

TEST(Types, FollowTheRoundedTType) {
  const std::vector<std::pair<double, std::string_view>> cases{
      {-6, "E"},  {-3.6, "E"},  {-3.4, "S0"}, {0.4, "S0"}, {0.6, "eSp"}, {4, "eSp"},
      {5, "lSp"}, {9.4, "lSp"}, {10, "Irr"},  {11, "?"},   {-99, "?"}};
  for (const auto& [ttype, name] : cases) {
    const auto type = type_of(typed(ttype));
    EXPECT_EQ(type ? kTypeNames.at(*type) : "?", name) << ttype;
  }
  EXPECT_EQ(is_late(typed(0)), false);
  EXPECT_EQ(is_late(typed(1)), true);
  EXPECT_EQ(is_late(typed(11)), std::nullopt);
  EXPECT_EQ(is_late({false, 5, {}}), false);
}

TEST(Dominance, IsTheFractionInTheClusterOverThatInTheSet) {
  const std::vector<Index> cluster{1, 1, 1, 1, 1, 2, 2, 3, 3, 4};
  const Labels labels{typed(-5, true), typed(-5),      typed(-1, false), typed(11),
                      std::nullopt,    typed(3, true), typed(7, true),   typed(3, true),
                      typed(3, false), std::nullopt};
  const std::vector<ClusterProfile> profiles = profile_clusters(cluster, 4, labels);
  EXPECT_EQ(profiles[0].size, 5);
  EXPECT_EQ(profiles[0].labelled, 4);
  EXPECT_DOUBLE_EQ(profiles[0].dominance[0], (2. / 4) / (2. / 8));
  EXPECT_DOUBLE_EQ(profiles[0].mean_ttype, -11. / 3);
  EXPECT_EQ(profiles[0].types(), "E/S0");
  EXPECT_EQ(profiles[0].bar(), "none");  // An elliptical's bar does not count.
  EXPECT_DOUBLE_EQ(profiles[1].barred_dominance, 1 / (3. / 8));
  EXPECT_EQ(profiles[1].types(), "eSp/lSp");
  EXPECT_EQ(profiles[1].bar(), "strong");
  EXPECT_EQ(profiles[2].bar(), "weak");
  EXPECT_EQ(profiles[3].bar(), "");
  EXPECT_TRUE(std::isnan(profiles[0].dominance[4]));  // The set has no irregular.
}

class EarlyLate : public testing::Test {
 protected:
  void add(Index number, Index early, Index late) {
    for (Index i = 0; i < early + late; ++i) {
      ids_.push_back(std::to_string(ids_.size()));
      cluster_.push_back(number);
      labels_.emplace_back(Label{i >= early, {}, {}});
    }
  }
  [[nodiscard]] EarlyLateScore score() const {
    return score_early_late(cluster_, cluster_.back(), ids_, labels_).value_or(EarlyLateScore());
  }

 private:
  std::vector<std::string> ids_;
  std::vector<Index> cluster_;
  Labels labels_;
};

TEST_F(EarlyLate, BalancedAccuracySeesWhatTheMajorityHides) {
  add(1, 150, 250);
  add(2, 50, 550);
  EXPECT_DOUBLE_EQ(score().majority_baseline, 0.8);
  EXPECT_DOUBLE_EQ(score().in_sample.accuracy, 0.8);
  EXPECT_DOUBLE_EQ(score().in_sample.balanced, (150. / 200 + 550. / 800) / 2);
  EXPECT_DOUBLE_EQ(score().held_out.balanced, score().in_sample.balanced);
}

TEST_F(EarlyLate, SingletonsEarnNothingWhenHeldOut) {
  for (Index i = 0; i < 100; ++i) {
    add(i + 1, i % 2, 1 - i % 2);
  }
  EXPECT_DOUBLE_EQ(score().in_sample.balanced, 1);
  EXPECT_DOUBLE_EQ(score().held_out.balanced, 0.5);
}

TEST_F(EarlyLate, NeedsBothKinds) {
  add(1, 0, 10);
  EXPECT_EQ(score().late, 0);
}

}  // namespace
}  // namespace vqmorph
