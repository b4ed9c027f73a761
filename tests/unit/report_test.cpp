// The numbers behind the report.
#include <gtest/gtest.h>

#include "base/random.hpp"
#include "kernels/cpu/backend.hpp"
#include "report/sections.hpp"
#include "report/statistics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/stamps.hpp"
#include "vq/decoder.hpp"
#include "vq/encoder.hpp"
#include "vq/trainer.hpp"

namespace vqmorph::test {
namespace {

TEST(Statistics, PercentilesInterpolateAndLeaveOutEmptyCells) {
  const std::vector<double> values{40, NAN, 10, 30, 20, 1e9, 0};
  const Percentiles found = percentiles_of(values, {0, 1, 2, 3, 4, 6});
  EXPECT_EQ(found.count, 5);
  for (std::size_t i = 0; i < found.at.size(); ++i) {
    EXPECT_NEAR(found.at.at(i), 0.4 * Percentiles::kLevels.at(i), 1e-12);
  }
  EXPECT_TRUE(std::isnan(percentiles_of(values, {1}).median()));
  EXPECT_EQ(ranks_of(std::vector<double>{5, 1, 5, 9}), (std::vector{0.5, 0.125, 0.5, 0.875}));
}

TEST(Exemplars, AreTheMembersNearestToAndFarthestFromTheRest) {
  const CodeMatrix codes{4, {0, 0, 0, 1, 9, 9, 9, 9, 0, 0, 0, 0, 0, 0, 2, 0, 5, 5, 5, 0}};
  Partition classes;
  classes.cluster = {1, 2, 1, 1, 1};
  classes.count = 2;
  const std::optional<Centres> centres = Centres::of(codes, classes.cluster, 2);
  const auto found = choose_exemplars({"a", "b", "c", "d", "e"}, codes, classes,
                                      centres ? &*centres : nullptr, 3, 0);
  EXPECT_EQ(found[0].medoid, 2);
  EXPECT_EQ(found[0].outliers, (Members{4, 0, 3}));
  EXPECT_EQ(found[0].random.size(), 3U);
  EXPECT_EQ(found[1].medoid, 1);
  EXPECT_TRUE(found[1].outliers.empty());
}

TEST(Checks, FindTheDependenceThatIsThereAndNoOther) {
  // Class 1 lies about the x axis, on both sides of the angle's wrap, and class 2 about the y axis.
  io::CodesFile codes;
  Partition classes;
  classes.count = 2;
  io::Reals angles;
  io::Reals fluxes;
  Random random(4);
  for (Index i = 0; i < 2000; ++i) {
    codes.ids.push_back(std::to_string(i));
    classes.cluster.push_back(1 + i % 2);
    angles.push_back(std::fmod(180 + (i % 2 == 0 ? 0 : 90) + random.uniform(-5, 5), 180));
    fluxes.push_back(i % 7 == 0 ? NAN : random.normal());
  }
  codes.measurements = {{"position_angle", angles}, {"flux", fluxes}};
  const io::LabelTable none;
  Report report;
  add_checks(report, {&codes, &none, &classes, nullptr}, {});
  const auto& explained = std::get<io::Reals>(report.tables.at("dependence")[1].values);
  EXPECT_GT(explained.at(0), 0.98);
  EXPECT_NEAR(explained.at(1), 0, 0.005);
  const auto& shares = std::get<io::Reals>(report.tables.at("nuisance")[3].values);
  EXPECT_NEAR(shares.at(0), 0.5, 0.05);
  EXPECT_EQ(shares.at(2), 0);
  EXPECT_NEAR(shares.at(12), 1.0 / 6, 0.03);
}

TEST(Planes, AreFoundByTheirUsualNamesOrAskedFor) {
  io::Table numbers;
  for (const char* name : {"G-R", "Mag_r", "logMass", "z"}) {
    numbers.push_back({name, io::Reals()});
  }
  using Planes = std::vector<std::array<std::string, 3>>;
  EXPECT_EQ(find_planes(numbers, {"z,log_mass"}),
            (Planes{{"Mag_r", "G-R", "Colour and magnitude"}, {"z", "logMass", ""}}));
  EXPECT_TRUE(fails_with("G-R, Mag_r, logMass, z", [&] { find_planes(numbers, {"z"}); }));
}

TEST(Decoder, DrawsFromTheCodesWhatTrainingDrewFromTheStamps) {
  const std::vector<float> stamps = simulated_stamps(24);
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  const TrainConfig config =
      with_losses({.schedule = {.steps = 60, .batch = 8, .learning_rate = 3e-3}});
  const TrainResult result =
      Trainer(*backend, {stamps}, kSmallNetwork, config, Dtype::kF32).run([](auto) {});
  CodeMatrix codes;
  Encoder(*backend, kSmallNetwork, result.weights).encode({stamps}, codes);
  const std::vector<float> drawn = decode(*backend, kSmallNetwork, config, result.weights, codes);
  const std::vector<std::int32_t> rows = split_galaxies(24, config).validation;
  double error = 0;
  for (const Index row : rows) {
    for (Index p = row * kStampPixels; p < (row + 1) * kStampPixels; ++p) {
      error += std::pow(drawn[p] - stamps[p], 2) / static_cast<double>(rows.size() * kStampPixels);
    }
  }
  EXPECT_NEAR(error / result.validation.mse, 1, 1e-3);
  codes.values[0] = 8;
  EXPECT_TRUE(fails_with("not this model's",
                         [&] { decode(*backend, kSmallNetwork, config, result.weights, codes); }));
}

}  // namespace
}  // namespace vqmorph::test
