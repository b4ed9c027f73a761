// Fitting, encoding and embedding through the library.
#include <omp.h>

#include <csignal>

#include <set>

#include "pipeline/encoding/codes_builder.hpp"
#include "pipeline/run_folder.hpp"
#include "pipeline/stamp_files.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/wrapped_backend.hpp"

namespace vqmorph::test {
namespace {

TEST_F(Pipeline, AGpuTakesTheArithmeticWhileTheHostGoesAheadAndItsFaultStopsBoth) {
  std::set<std::size_t> kinds;
  bool broken = false;
  WrappedBackend gpu([&](Backend& cpu, const OperationSpec& spec) {
    kinds.insert(spec.index());
    if (broken) {
      fail("it fell off the bus");
    }
    return cpu.plan(spec);
  });
  const Model model = Model::load(kBuiltin);
  Engine engine(gpu, model.recipe(), model.weights());
  CodesBuilder builder(engine, model, images, {.rotated = true});
  const Codes found = builder.build(Observer());
  kinds.clear();
  builder.build(Observer());
  const Codes expected = model.encode(images, {.compute = {Device::kCpu}, .rotated = true});
  EXPECT_EQ(kinds,
            (std::set{OperationSpec(Standardise{}).index(), OperationSpec(Measure{}).index()}));
  EXPECT_EQ(found.codes, expected.codes);
  EXPECT_EQ(found.rotated, expected.rotated);
  EXPECT_EQ(io::format_csv(found.measurements), io::format_csv(expected.measurements));
  broken = true;
  EXPECT_TRUE(fails_with("fell off", [&] { builder.build(Observer()); }));
}

TEST_F(Pipeline, AnArrayAndItsFileGiveTheSameModelAndCodes) {
  write_simulated(40, 0, {"sim.h5"});
  const ImageSource file({.inputs = {"sim.h5"}});
  for (const char* name : {"contrast", "paper"}) {
    const auto [model, codes] = Model::fit_and_encode(images, small(name));
    EXPECT_EQ(Model::fit(file, small(name)).checksum(), model.checksum());
    model.save({"model.h5", true});
    const Model loaded = Model::load("model.h5");
    EXPECT_EQ(loaded.checksum(), model.checksum());
    loaded.encode(file, {.rotated = true}).save({"codes.fits", true});
    const Codes again = Codes::load("codes.fits");
    EXPECT_EQ(again.ids, galaxies.ids);
    EXPECT_EQ(again.codes, codes.codes);
    EXPECT_EQ(again.rotated, codes.rotated);
    EXPECT_EQ(io::format_csv(again.measurements), io::format_csv(codes.measurements));
    EXPECT_EQ(model.history().front().size(), 6);
    EXPECT_TRUE(fails_with("already exists", [&, &m = model] { m.save({"model.h5"}); }));
  }
}

TEST_F(Pipeline, TrainingReadsEachImageOnceUnlessItTakesASample) {
  const Observer blanking{.on_progress = [&](const Progress& now) {
    if (now.task == "training") {
      std::fill_n(galaxies.pixels.begin(), 64 * 64, 0.F);
    }
  }};
  const std::vector<float> pixels = galaxies.pixels;
  EXPECT_EQ(Model::fit_and_encode(images, small("contrast"), {}, blanking).second.ids.size(), 40U);
  std::ranges::copy(pixels, galaxies.pixels.begin());
  const Codes streamed =
      Model::fit_and_encode(images, small("contrast"), {.sample = 20}, blanking).second;
  EXPECT_EQ(streamed.ids.size(), 39U);
  EXPECT_EQ(streamed.skipped.at(0).id, galaxies.ids[0]);
}

TEST_F(Pipeline, TheFeaturesAreWhatTheQuantiserRounds) {
  const auto [model, codes] = Model::fit_and_encode(images, small("contrast"));
  const Features features = model.embed(images);
  ASSERT_EQ(features.ids, galaxies.ids);
  ASSERT_EQ(features.columns(), 256);
  const std::vector<float>& codebook =
      std::ranges::find(model.weights(), "codebook", &NamedArray::name)->values;
  for (Index i = 0; i < std::ssize(codes.codes.values); ++i) {
    std::array<double, 16> distances{};
    for (Index k = 0; k < 64; ++k) {
      distances.at(k / 4) += std::pow(features.values[4 * i + k % 4] - codebook[k], 2);
    }
    ASSERT_NEAR(distances.at(codes.codes.values[i]), std::ranges::min(distances), 1e-5);
  }
}

TEST_F(Pipeline, EncodingTakesTheModelsBox) {
  const auto [model, codes] = Model::fit_and_encode(
      ImageSource::from_array(galaxies.images(), {.box = 40}), small("paper"));
  EXPECT_EQ(model.encode(images).codes, codes.codes);
  EXPECT_NE(model.encode(ImageSource::from_array(galaxies.images(), {.box = 60})).codes,
            codes.codes);
}

TEST_F(Pipeline, AStampMayHaveAnotherSide) {
  for (const auto& [name, positions] : {std::pair("paper", 16), std::pair("contrast", 64)}) {
    Recipe recipe = small(name);
    recipe.network.stamp.side = 32;
    const auto [model, codes] = Model::fit_and_encode(images, recipe);
    EXPECT_EQ(codes.codes.positions, positions);
    model.save({"model.h5", true});
    EXPECT_EQ(Model::load("model.h5").encode(images).codes, codes.codes);
  }
}

TEST_F(Pipeline, BandsShareTheFirstOnesScale) {
  const auto two_bands = [&](float colour) {
    std::vector<float> pixels;
    for (std::span rest(galaxies.pixels); !rest.empty(); rest = rest.subspan(4096)) {
      pixels.insert(pixels.end(), rest.begin(), rest.begin() + 4096);
      std::ranges::transform(rest.first(4096), std::back_inserter(pixels),
                             [=](float pixel) { return colour * pixel; });
    }
    return pixels;
  };
  const std::vector<float> red = two_bands(0.5);
  const ImageSource source = ImageSource::from_array({red, 40, 64, 64, 2});
  Recipe recipe = small("paper");
  const Sample alone = load_sample(images, recipe);
  EXPECT_TRUE(fails_with("of 1 bands, and these have 2",
                         [&] { return Model::fit(images, recipe).encode(source); }));
  recipe.network.stamp.bands = 2;
  const Sample both = load_sample(source, recipe);
  for (std::size_t i = 0; i < alone.stamps.size(); ++i) {
    ASSERT_EQ(both.stamps[2 * i], alone.stamps[i]);
    ASSERT_EQ(both.stamps[2 * i + 1], alone.stamps[i] / 2);
  }
  const Model model = Model::fit(source, recipe);
  const std::vector<float> blue = two_bands(2);
  EXPECT_NE(model.embed(ImageSource::from_array({blue, 40, 64, 64, 2})).values,
            model.embed(source).values);
  EXPECT_EQ(model.encode(source).ids.back(), "39");
}

TEST_F(Pipeline, BadArraysAreRefusedByName) {
  const auto refused = [&](const char* cause, const io::ImageArray& array) {
    return fails_with(cause, [&] { Model::fit(ImageSource::from_array(array)); });
  };
  const std::vector<float> blank(galaxies.pixels.size());
  EXPECT_TRUE(refused("is empty", {}));
  EXPECT_TRUE(refused("which is not 41 images", {galaxies.pixels, 41, 64, 64}));
  EXPECT_TRUE(refused("which is not", {galaxies.pixels, 40, Index{1} << 40, Index{1} << 40}));
  EXPECT_TRUE(refused("2 ids for 40", {galaxies.pixels, 40, 64, 64, 1, {"a", "b"}}));
  EXPECT_TRUE(refused("a occurs twice", {galaxies.pixels, 2, 64, 1280, 1, {"a", "a"}}));
  EXPECT_TRUE(refused("none of the other 39", {blank, 40, 64, 64}));
  EXPECT_TRUE(refused("under the least", {galaxies.pixels, 40, 4, 1024}));
}

TEST_F(Pipeline, CancellingLeavesACheckpointThatEndsInTheSameModel) {
  Progress latest;
  const Observer impatient{
      .on_progress = [&](const Progress& now) { latest = now; },
      .cancelled = [&] { return latest.task == "training" && latest.done > 1; }};
  EXPECT_THROW(RunFolder({"run"}, false).run(images, small("contrast"), {}, impatient), Cancelled);
  EXPECT_EQ(names_in("run"), Names{"checkpoint.h5"});
  RunFolder folder({"run"}, true);
  folder.run(images, folder.earlier_recipe().value_or(Recipe()));
  const Model model = Model::fit(images, small("contrast"));
  EXPECT_EQ(Model::load("run/model.h5").checksum(), model.checksum());

  const Observer stopping{.cancelled = [] { return true; }};
  EXPECT_THROW(std::ignore = model.encode(images, {}, stopping), Cancelled);
  EXPECT_THROW(std::ignore = model.embed(images, {}, stopping), Cancelled);
  for (const ClusterMethod& method : cluster_methods()) {
    EXPECT_THROW(
        Classes::fit(model.encode(images, {.rotated = true}), {std::string(method.name)}, stopping),
        Cancelled)
        << method.name;
  }
}

TEST_F(Pipeline, LeavesTheProcessAsItFoundIt) {
  const int threads = omp_get_max_threads();
  const Observer watching{.on_progress = [&](const Progress&) {
    EXPECT_EQ(std::signal(SIGTERM, SIG_DFL), SIG_DFL);
    EXPECT_EQ(omp_get_max_threads(), threads + 1);
  }};
  testing::internal::CaptureStderr();
  RunFolder({"run"}, false).run(images, small("paper"), {{{.threads = threads + 1}}}, watching);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(omp_get_max_threads(), threads);
}

}  // namespace
}  // namespace vqmorph::test
