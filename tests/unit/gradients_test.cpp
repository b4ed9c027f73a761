// The backward pass of whole models, against finite differences of their own forward pass.
#include <gtest/gtest.h>

#include "base/random.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/stamps.hpp"
#include "tests/support/wrapped_backend.hpp"
#include "vq/gradient_check.hpp"
#include "vq/outline.hpp"

namespace vqmorph::test {
namespace {

/// The array whose gradient is the furthest out.
GradientError worst_of(const Recipe& recipe, Backend& backend) {
  return std::ranges::max(check_gradients(backend, recipe.network, recipe), {},
                          &GradientError::error);
}

void expect_right(const Recipe& recipe) {
  const GradientError worst = worst_of(recipe, *make_cpu_backend());
  EXPECT_LT(worst.error, kGradientTolerance) << worst.array << " of " << recipe.network.parts;
}

TEST(Gradients, OfEveryRecipeMatchFiniteDifferences) {
  std::vector<Recipe> all = recipes();
  std::ranges::transform(kExamples, std::back_inserter(all), example);
  std::ranges::transform(kEveryQuantiser, std::back_inserter(all), every_layer);
  for (Recipe& recipe : all) {
    recipe.network.width = 32;
    expect_right(recipe);
  }
}

TEST(Gradients, ThatLoseAGateOrASumAreFoundOut) {
  Recipe recipe = paper();
  recipe.network = kSmallNetwork;
  for (const auto lost : {&Epilogue::gate, &Epilogue::add}) {
    WrappedBackend faulty([&](Backend& cpu, OperationSpec spec) {
      if (auto* op = std::get_if<Convolve>(&spec); op != nullptr && !op->epilogue.bias) {
        op->epilogue.*lost = {};
      }
      return cpu.plan(spec);
    });
    EXPECT_GT(worst_of(recipe, faulty).error, 5 * kGradientTolerance);
  }
}

Json random_layer(Random& random, Index earlier) {
  const auto one_of = [&](const Json& choices) {
    return choices[random.below(std::ssize(choices))];
  };
  const std::string type =
      one_of({"conv",         "conv",         "transposed_conv", "dense",      "add",
              "add",          "add",          "concatenate",     "relu",       "relu",
              "max_pool",     "average_pool", "upsample",        "group_norm", "batch_norm",
              "attention",    "normalise",    "centre",          "rings",      "global_pool",
              "mean_of_views"});
  Json layer{{"type", type},
             {"activation", one_of({"none", "none", "relu", "relu", "gelu", "silu"})}};
  if (type.ends_with("conv")) {
    layer.update({{"channels", one_of({1, 4, 4})},
                  {"kernel", 1 + random.below(4)},
                  {"stride", one_of({1, 1, 2})}});
  } else if (type == "dense") {
    layer.update({{"channels", 4}, {"side", one_of({1, 4})}, {"learns", random.chance(0.7)}});
  } else if (type == "add" || type == "concatenate") {
    layer["from"] = {-1 - random.below(earlier), -1};
  } else if (type == "group_norm" || type == "attention") {
    layer[type == "attention" ? "heads" : "groups"] = one_of({1, 2});
  } else if (type == "rings") {
    layer["count"] = one_of({1, 2});
  }
  return layer;
}

/// Each layer is drawn again until the network is legal, and small.
Recipe random_recipe(Random random) {
  Recipe recipe = parse_recipe(R"(
training: {losses: [{type: squared_error}]}
network:
  stamp: {side: 32}
  encoder: {initialiser: he, layers: [{type: conv, channels: 4, kernel: 4, stride: 4}]}
  decoder: {layers: [{type: dense, side: 4, channels: 2}, {type: transposed_conv, channels: 1, kernel: 8, stride: 8}]}
)",
                               "random");
  Json& layers = recipe.network.parts["encoder"]["layers"];
  for (const Index wanted = 3 + random.below(6); std::ssize(layers) < wanted;) {
    layers.push_back(random_layer(random, std::ssize(layers)));
    MapShape output;
    failure_of([&] { output = Outline(recipe.network).latents; });
    if (output.count() < 4 || output.side > 16) {
      layers.erase(layers.size() - 1);
    }
  }
  return recipe;
}

TEST(Gradients, OfRandomLegalNetworksMatchFiniteDifferences) {
  std::set<std::string> types;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const Recipe recipe = random_recipe(Random(seed));
    expect_right(recipe);
    for (const Json& layer : recipe.network.parts["encoder"]["layers"]) {
      types.insert(layer["type"]);
    }
  }
  EXPECT_EQ(types.size(), 17U);
}

}  // namespace
}  // namespace vqmorph::test
