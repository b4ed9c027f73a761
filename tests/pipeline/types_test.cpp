// The builtin model, and the models that start from it.
#include "base/random.hpp"
#include "pipeline/encoding/trait_columns.hpp"
#include "pipeline/recipes/builtin.hpp"
#include "pipeline/teaching.hpp"
#include "tests/support/pipeline.hpp"

namespace vqmorph::test {
namespace {

constexpr Index kSide = 64;

const EncodeOptions kUnmeasured{.measuring = {.off = true}};

/// The area under the ROC curve.
double auc(const io::Integers& truth, const io::Reals& score) {
  double right = 0;
  double pairs = 0;
  for (std::size_t i = 0; i < truth.size() * truth.size(); ++i) {
    if (truth[i / truth.size()] > truth[i % truth.size()]) {
      right += score[i / truth.size()] > score[i % truth.size()] ? 1 : 0;
      ++pairs;
    }
  }
  return right / pairs;
}

/// Of `count` images of light(x, y, number) on a noisy sky.
Codes encode_drawn(Index count, auto light) {
  Random random(4);
  std::vector<float> pixels;
  for (Index i = 0; i < count * kSide * kSide; ++i) {
    const Index number = i / kSide / kSide;
    const double x = static_cast<double>(i % kSide) - 31.5;
    const double y = static_cast<double>(i / kSide % kSide) - 31.5;
    pixels.push_back(static_cast<float>(100 + random.normal() + light(x, y, number)));
  }
  return Model::load(kBuiltin).encode(ImageSource::from_array({pixels, count, kSide, kSide}),
                                      kUnmeasured);
}

Index count_untrusted(const Codes& codes) {
  return std::ranges::count(traits_in(codes.measurements), false, &Traits::trusted);
}

TEST(Builtin, IsSmallAndTellsTheFeaturesOfNewSimulatedGalaxies) {
  EXPECT_LT(builtin_model_bytes().size(), 8'000'000U);
  const Simulation galaxies = simulate(400, 7);
  const Codes codes =
      Model::load(kBuiltin).encode(ImageSource::from_array(galaxies.images()), kUnmeasured);
  for (const std::string name : {"late", "edge_on", "bar", "ring", "merger", "disturbed"}) {
    EXPECT_GT(auc(column<io::Integers>(galaxies.truth, name),
                  column<io::Reals>(codes.measurements, "p_" + name)),
              0.88)
        << name;
  }
  EXPECT_LT(count_untrusted(codes), 12);
}

TEST(Builtin, FlagsStarsBlanksTrailsAndWhatItHasNeverSeen) {
  const auto all_flagged = [](auto light) { return count_untrusted(encode_drawn(8, light)) == 8; };
  EXPECT_TRUE(all_flagged([](double, double, Index) { return 0; }));
  EXPECT_TRUE(all_flagged([](double x, double y, Index i) {
    return std::ldexp(40, static_cast<int>(i)) / std::pow(1 + (x * x + y * y) / 8, 3);
  }));
  EXPECT_TRUE(
      all_flagged([](double x, double y, Index) { return 30 * std::exp(-(x - y) * (x - y) / 8); }));
  EXPECT_TRUE(all_flagged([](double x, double y, Index) {
    return std::min(std::abs(x), std::abs(y)) < 2 && std::hypot(x, y) < 22 ? 50 : 0;
  }));
}

TEST(Builtin, NoiseAndOneGalaxyWithFreshNoiseEachMakeOneClass) {
  const auto classes = [](auto light) {
    return Classes::fit(encode_drawn(100, light)).fitted().partition.count;
  };
  EXPECT_EQ(classes([](double, double, Index) { return 0; }), 1);
  const auto disc = [](double x, double y, Index) {
    return 60 * std::exp(-std::hypot(x, 1.5 * y) / 5);
  };
  EXPECT_EQ(count_untrusted(encode_drawn(100, disc)), 0);
  EXPECT_EQ(classes(disc), 1);
}

TEST_F(Pipeline, TrainingChangesTheCodesButNoTypeAndMirrorsChangeNeither) {
  const Codes builtin = Model::load(kBuiltin).encode(images);
  Recipe recipe = small("types", 30);
  recipe.seed = 5;
  const auto [model, trained] = Model::fit_and_encode(images, recipe);
  EXPECT_EQ(model.recipe().taught_by, Model::load(kBuiltin).checksum());
  EXPECT_NE(trained.codes, builtin.codes);
  EXPECT_EQ(io::format_csv(trained.measurements), io::format_csv(builtin.measurements));

  for (Index row = 0; row < 40 * kSide; ++row) {
    std::ranges::reverse(std::span(galaxies.pixels).subspan(row * kSide, kSide));
  }
  const io::Reals mirrored = column<io::Reals>(model.encode(images).measurements, "p_late");
  for (std::size_t i = 0; i < mirrored.size(); ++i) {
    EXPECT_NEAR(mirrored[i], column<io::Reals>(builtin.measurements, "p_late")[i], 0.02);
  }
}

TEST_F(Pipeline, ColourEntersTheCodeAndNoType) {
  // Each galaxy comes twice, red and then blue.
  std::vector<float> pixels;
  for (const float tint : {1.6F, 0.6F}) {
    for (Index i = 0; i < 40; ++i) {
      for (const float gain : {1.F, tint}) {
        std::ranges::transform(std::span(galaxies.pixels).subspan(i * kSide * kSide, kSide * kSide),
                               std::back_inserter(pixels), [=](float x) { return gain * x; });
      }
    }
  }
  const Codes codes =
      Model::fit_and_encode(ImageSource::from_array({pixels, 80, kSide, kSide, 2}), small("types"))
          .second;
  const auto& late = column<io::Reals>(codes.measurements, "p_late");
  const io::Reals grey =
      column<io::Reals>(Model::load(kBuiltin).encode(images).measurements, "p_late");
  Index differing = 0;
  for (Index i = 0; i < 40; ++i) {
    EXPECT_NEAR(late[i], grey[i], 1e-5);
    EXPECT_NEAR(late[40 + i], grey[i], 1e-5);
    differing +=
        std::inner_product(codes.codes.row(i).begin(), codes.codes.row(i).end(),
                           codes.codes.row(40 + i).begin(), 0, std::plus(), std::not_equal_to());
  }
  EXPECT_GT(differing, 40 * 20);
}

TEST_F(Pipeline, ASavedTreeAssignsAsItClusteredAndWarnsOnlyOfOtherGalaxies) {
  const Model model = Model::load(kBuiltin);
  const auto codes_of = [&](std::uint64_t seed) {
    const Simulation sample = simulate(300, seed);
    return model.encode(ImageSource::from_array(sample.images()), kUnmeasured);
  };
  Codes codes = codes_of(1);
  const Classes fitted = Classes::fit(codes, {.clusters = 6});
  fitted.save({"tree.h5"});
  const Classes classes = Classes::load("tree.h5");
  std::string notes;
  const Observer observer{.on_note = [&](const std::string& note) { notes += note; }};
  const io::Table again = classes.assign(codes, observer);
  EXPECT_EQ(column<io::Integers>(again, "cluster"), fitted.fitted().partition.cluster);
  EXPECT_EQ(column<io::Reals>(again, "confidence"), fitted.fitted().partition.confidence);
  EXPECT_EQ(column<io::Texts>(again, "type"), column<io::Texts>(codes.measurements, "type"));
  std::ignore = classes.assign(codes_of(2), observer);
  EXPECT_EQ(notes, "");

  std::ignore = classes.assign(
      encode_drawn(60, [](double x, double y,
                          Index) { return 300 * std::exp(-3 * std::pow(x * x + y * y, 0.125)); }),
      observer);
  EXPECT_TRUE(contains(notes, "unlike those that made the classes")) << notes;
  std::erase_if(codes.measurements,
                [](const io::Column& column) { return column.name == "p_late"; });
  EXPECT_TRUE(fails_with("lost the column p_late", [&] { std::ignore = classes.assign(codes); }));
}

TEST_F(Pipeline, TeachingLearnsAndItsModelCanBeAStart) {
  std::vector<double> losses;
  const Observer observer{.on_progress = [&](const Progress& now) {
    if (now.task == "teaching" && now.done > 0) {
      losses.push_back(std::stod(now.detail.substr(5)));
    }
  }};
  const Model taught = teach({.galaxies = 200, .steps = 150, .backbone_width = 2}, observer);
  EXPECT_LT(losses.back(), 0.9 * losses.front());
  taught.save({"taught.h5"});
  const auto [model, codes] = Model::fit_and_encode(images, small("types"), {.start = "taught.h5"});
  EXPECT_EQ(model.recipe().network.backbone_width, 2);
  EXPECT_EQ(column<io::Reals>(codes.measurements, "p_bar"),
            column<io::Reals>(taught.encode(images).measurements, "p_bar"));

  Model::fit(images, small("paper")).save({"paper.h5"});
  EXPECT_TRUE(fails_with("has not been taught",
                         [&] { Model::fit(images, small("types"), {.start = "paper.h5"}); }));
  EXPECT_THROW(Model::fit(images, small("paper"), {.start = "taught.h5"}), InvalidOption);
}

}  // namespace
}  // namespace vqmorph::test
