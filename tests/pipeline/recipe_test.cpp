// Recipes as values, and their parts.
#include "tests/support/pipeline.hpp"

namespace vqmorph::test {
namespace {

TEST(Recipe, RefuseWhatTheyCannotTakeAsAnInvalidOption) {
  const auto refused = [](const char* cause, const auto& change) {
    Recipe recipe = default_recipe();
    const auto attempt = [&] {
      change(recipe);
      recipe.validate();
    };
    EXPECT_TRUE(fails_with(cause, attempt));
    EXPECT_THROW(attempt(), InvalidOption);
  };
  refused("`lambda` does not apply to the types recipe; it needs `recipe` paper",
          [](Recipe& r) { r.set("lambda", 1); });
  refused("no setting called stpes", [](Recipe& r) { r.set("stpes", 1); });
  refused("whole number", [](Recipe& r) { r.set("steps", 1.5); });
  refused("`width` is nan", [](Recipe& r) { r.set("width", NAN); });
  refused("`steps` is 0", [](Recipe& r) { r.schedule.steps = 0; });
  refused("at most 512", [](Recipe& r) { r.schedule.batch = 513; });
  refused("multiple of 32", [](Recipe& r) { r.network.stamp.side = 50; });
  refused("has 99 bands", [](Recipe& r) { r.network.stamp.bands = 99; });
  refused("`without` salt", [](Recipe& r) { r.leave_out("salt"); });
  EXPECT_THROW(recipe_named("mine"), InvalidOption);
}

TEST(Recipe, KeepEverySettingThroughAFile) {
  for (const Recipe& recipe : recipes()) {
    const io::Json whole = as_json(ModelSettings{recipe});
    EXPECT_EQ(as_json(settings_from(whole, "")), whole);
    for (const Setting& setting : settings()) {
      if (!setting.of_every_recipe && !recipe.own_settings().contains(setting.name)) {
        continue;
      }
      Recipe changed = recipe;
      std::visit(
          []<class T>(T* field) {
            const bool is_switch = *field == 0 || *field == 1;
            *field = static_cast<T>(is_switch ? 1 - *field : *field / 2);
          },
          setting.field(changed));
      changed.losses.temperature = std::max(changed.losses.temperature, 0.5);
      changed.losses.ema_decay = std::min(changed.losses.ema_decay, 0.9);
      EXPECT_EQ(setting.value_in(settings_from(as_json(ModelSettings{changed}), "").recipe),
                setting.value_in(changed))
          << setting.name;
    }
  }
}

TEST_F(Pipeline, EachAblationChangesTheWeights) {
  for (const Recipe& each : recipes()) {
    const Weights whole =
        each.ingredients.empty() ? Weights() : Model::fit(images, small(each.name)).weights();
    for (const auto& [name, keys] : each.ingredients.items()) {
      Recipe recipe = small(each.name);
      recipe.leave_out(name);
      EXPECT_FALSE(Model::fit(images, recipe).weights() == whole) << each.name << " " << name;
    }
  }
}

TEST_F(Pipeline, OnlyAnUnusableGalaxyIsSkippedAndABugEndsTheRun) {
  static std::function<void()> fault;
  const StampMethod faulty{
      .name = "faulty",
      .prepare = [](Observation galaxy, const Preprocessing& settings, StampSpan stamp) {
        if (galaxy.image.pixels[0] == 12345) {
          fault();
        }
        return kPaperStamps.prepare(std::move(galaxy), settings, stamp);
      }};
  Recipe recipe = small("paper");
  recipe.preprocessing.method = &faulty;
  galaxies.pixels[Index{3} * 64 * 64] = 12345;
  fault = [] { fail<UnusableGalaxy>("it is odd"); };
  EXPECT_EQ(Model::fit_and_encode(images, recipe).second.skipped,
            (std::vector<io::Skipped>{{galaxies.ids[3], "the array", "it is odd"}}));
  fault = [] { throw std::range_error("a bug"); };
  EXPECT_THROW(Model::fit(images, recipe), std::range_error);
}

}  // namespace
}  // namespace vqmorph::test
