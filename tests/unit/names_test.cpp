#include "cluster/names.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/random.hpp"
#include "tests/support/traits.hpp"

namespace vqmorph::test {
namespace {

using enum Trait;

TEST(TypeOf, TakesTheMostStrikingFeatureFirst) {
  Traits traits = traits_with({{kLate, 0.9}, {kSpiral, 0.8}});
  for (const auto& [trait, type] : {std::pair(kLate, "spiral"),
                                    {kRing, "ringed spiral"},
                                    {kBar, "barred spiral"},
                                    {kEdgeOn, "edge-on disc"},
                                    {kDisturbed, "disturbed"},
                                    {kMerger, "merger"}}) {
    traits[trait] = 0.9F;
    EXPECT_EQ(type_of(traits), type);
  }
  traits.trusted = false;
  EXPECT_EQ(type_of(traits), "uncertain");
  traits[kArtefact] = 0.9F;
  EXPECT_EQ(type_of(traits), "star or artefact");
  EXPECT_EQ(type_of(traits_with({})), "elliptical");
  EXPECT_EQ(type_of(traits_with({{kStage, 0.3}})), "lenticular");
  EXPECT_EQ(type_of(traits_with({{kStage, 0.6}})), "smooth disc");
  EXPECT_EQ(type_of(traits_with({{kLate, 0.8}, {kIrregular, 0.7}})), "irregular");
}

TEST(TypeOf, ClaimsNoDetailThatTheImageCouldNotShow) {
  for (const Trait poor : {kResolution, kDepth}) {
    EXPECT_EQ(type_of(traits_with({{poor, 0.3}})), "early type");
    EXPECT_EQ(type_of(traits_with({{poor, 0.3}, {kLate, 0.8}, {kSpiral, 0.4}})), "late type");
    EXPECT_EQ(type_of(traits_with({{poor, 0.3}, {kLate, 0.8}, {kBar, 0.6}})), "barred spiral");
    EXPECT_EQ(name_classes(std::array{traits_with({{poor, 0.3}})})[0], "round early types");
  }
  EXPECT_EQ(type_of(traits_with({{kResolution, NAN}, {kDepth, NAN}, {kClumpy, NAN}})),
            "elliptical");
  EXPECT_EQ(type_of(traits_with({{kLate, 0.9}, {kClumpy, 0.8}, {kMerger, 0.6}})), "clumpy disc");
}

TEST(MeanTraits, LeaveOutTheUntrustedUnlessThereAreNoOthers) {
  std::vector traits{traits_with({{kBar, 0.25}}), traits_with({{kBar, 0.75}}),
                     traits_with({{kBar, 1}, {kArtefact, 1}})};
  traits[2].trusted = false;
  EXPECT_EQ(mean_traits(traits, {0, 1, 2})[kBar], 0.5F);
  EXPECT_EQ(name_classes(std::array{mean_traits(traits, {2})})[0], "stars or artefacts");
}

TEST(NameClasses, SaysWhatTheMembersShowAndWhatPartsClassesOfOneKind) {
  const std::array means{
      traits_with({{kLate, 0.9},
                   {kSpiral, 0.8},
                   {kOpenness, 0.35},
                   {kBar, 0.8},
                   {kRing, 0.6},
                   {kFlattening, 0.3}}),
      traits_with({{kLate, 0.9}, {kEdgeOn, 0.9}, {kFlattening, 0.75}, {kBulge, 0.4}, {kDust, 0.7}}),
      traits_with({{kFlattening, 0.2}}), traits_with({{kFlattening, 0.05}})};
  EXPECT_EQ(name_classes(means),
            (std::vector<std::string>{"barred spirals with rings",
                                      "edge-on discs with bulges and dust lanes",
                                      "round ellipticals, flatter", "round ellipticals, rounder"}));
}

TEST(NameClasses, MentionsALargeMinorityOfPairs) {
  EXPECT_EQ(name_classes(std::array{traits_with({{kFlattening, 0.3}, {kMerger, 0.35}})})[0],
            "ellipticals, many in pairs");
}

TEST(NameClasses, NeverGivesTwoClassesOneName) {
  Random random(1);
  std::vector<Traits> means(300);
  for (Traits& mean : std::span(means).first(290)) {
    std::ranges::generate(mean.values,
                          [&] { return static_cast<float>(std::pow(random.uniform(), 2)); });
  }
  const std::vector<std::string> names = name_classes(means);
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), means.size());
}

}  // namespace
}  // namespace vqmorph::test
