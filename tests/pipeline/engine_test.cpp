// How galaxies flow through a device: across shards, from many files, and from call to call.
#include "pipeline/encoding/engine.hpp"

#include "pipeline/encoding/codes_builder.hpp"
#include "tests/support/agreement.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/wrapped_backend.hpp"

namespace vqmorph::test {
namespace {

TEST_F(Pipeline, SmallShardsShareABatchAndEachGetsItsOwnRows) {
  // The first of one shard, the last of another and the whole of a third cannot be used.
  for (const Index blank : {3, 8, 9}) {
    std::fill_n(&galaxies.pixels[blank * 64 * 64], 64 * 64, 1.F);
  }
  std::vector<Index> batches;
  WrappedBackend gpu([&](Backend& cpu, const OperationSpec& spec) {
    if (const auto* op = std::get_if<Standardise>(&spec)) {
      batches.push_back(op->images.size);
    }
    return cpu.plan(spec);
  });
  const Model model = Model::load(kBuiltin);
  Engine engine(gpu, model.recipe(), model.weights());
  std::vector<Codes> parts;
  CodesBuilder(engine, model, images, {})
      .build({{{}, {0, 3}}, {{}, {3, 9}}, {{}, {9, 10}}, {{}, {10, 10}}, {{}, {10, 40}}},
             [&](Codes codes) { parts.push_back(std::move(codes)); });
  EXPECT_EQ(batches, std::vector<Index>{40});
  const Codes whole = model.encode(images, {{Device::kCpu}});
  ASSERT_EQ(parts.size(), 5U);
  Index first = 0;
  for (std::size_t i = 0;
       const auto& [rows, skipped] : {std::pair(3, 0), {4, 2}, {0, 1}, {0, 0}, {30, 0}}) {
    const Codes& part = parts[i++];
    const io::CodesFile expected = whole.slice({first, first + rows});
    EXPECT_EQ(part.ids, expected.ids);
    EXPECT_EQ(part.codes.values, expected.codes.values);
    EXPECT_EQ(io::format_csv(part.measurements), io::format_csv(expected.measurements));
    EXPECT_EQ(std::ssize(part.skipped), skipped);
    first += rows;
  }
}

TEST_F(Pipeline, AViewIsSentOnceAndNoStampComesBack) {
  Scene wide;
  wide.galaxy.bulge = {1000, 70, 1, 0.8, 1};
  const std::array both{simulated_cutout(300, 2), render(wide, 400)};
  const ImageSource source =
      ImageSource::from_arrays({{both[0].pixels, 1, 300, 300}, {both[1].pixels, 1, 400, 400}});
  std::map<int, const float*> standardised;
  std::vector<const float*> measured;
  WrappedBackend gpu([&](Backend& cpu, const OperationSpec& spec) {
    if (const auto* op = std::get_if<Standardise>(&spec)) {
      for (const BatchedImage& image : cpu.download(op->images)) {
        standardised[image.slot] = image.pixels;
      }
    } else if (const auto* measure = std::get_if<Measure>(&spec)) {
      std::ranges::transform(cpu.download(measure->images), std::back_inserter(measured),
                             &BatchedImage::pixels);
    }
    return cpu.plan(spec);
  });
  GalaxyBatch batch(gpu);
  Galaxies found;
  stream_galaxies(source, default_recipe(),
                  {.consume = [&](Galaxies chunk) { found = std::move(chunk); },
                   .extras = [] { return Extras{.measuring = {}}; },
                   .batch = &batch,
                   .stamps = Stamps::kResident});
  EXPECT_EQ(measured, (std::vector{standardised.at(0), standardised.at(1)}));
  EXPECT_TRUE(found.stamps.empty());
  // The second galaxy fills its first view, and is measured in a wider one.
  EXPECT_NEAR(found.structures.at(1).half_light_radius, 70, 7);
  Galaxies on_host;
  stream_galaxies(source, default_recipe(), {[&](Galaxies chunk) { on_host = std::move(chunk); }});
  EXPECT_EQ(gpu.download(found.resident), on_host.stamps);
}

TEST_F(Pipeline, AnEngineIsMadeOnceForEachDeviceAndNumberOfThreads) {
  const Model model = Model::load(kBuiltin);
  Engines engines;
  const auto borrow = [&] {
    return engines.borrow(model.recipe(), model.weights(), {Device::kCpu});
  };
  borrow()->device.reason = "seen";
  const std::shared_ptr<Engine> again = borrow();
  EXPECT_EQ(again->device.reason, "seen");
  borrow()->device.reason += ", while the first was in use";
  const ScopedThreads other(5);
  EXPECT_EQ(borrow()->device.reason, "`device` asks for it");
}

TEST_F(Pipeline, AGalaxyAloneHasTheLatentsThatItHasAmongMany) {
  for (const Model& model : {Model::load(kBuiltin), Model::fit(images, small("paper", 1)),
                             Model::fit(images, small("contrast", 1))}) {
    const Features all = model.embed(images, {Device::kCpu});
    const Features one =
        model.embed(ImageSource::from_array(
                        {std::span(galaxies.pixels).first(std::size_t{64} * 64), 1, 64, 64}),
                    {Device::kCpu});
    EXPECT_TRUE(std::ranges::equal(one.values, std::span(all.values).first(one.values.size())))
        << model.recipe().name;
  }
}

TEST_F(Pipeline, SeveralReadersGiveWhatOneDoes) {
  std::filesystem::create_directory("in");
  for (int i = 0; i < 40; ++i) {
    write_image(fmt::format("in/{:02}.fits", i), {8, 8}, ramp(64, static_cast<float>(i)));
  }
  io::write_file("in/17x.fits", "SIMPLE, but nothing more");
  write_image("in/23x.fits", {8, 8, 12}, ramp(768));
  const auto read = [](int readers) {
    std::vector<std::tuple<std::string, std::string, std::vector<float>>> found;
    ImageSource({{"in"}, {.stack = true}})
        .read({.consume =
                   [&](const io::Stamp& s) { found.emplace_back(s.id, s.fault, s.image.pixels); },
               .readers = readers});
    return found;
  };
  EXPECT_EQ(read(1).size(), 53U);
  EXPECT_EQ(read(3), read(1));
}

}  // namespace
}  // namespace vqmorph::test
