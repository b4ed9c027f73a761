// Recipes to and from the keys of their files, which are also those that a model stores.
#include <fmt/ranges.h>

#include <algorithm>

#include "io/formats/yaml.hpp"
#include "io/text.hpp"
#include "pipeline/recipe.hpp"
#include "vq/trace.hpp"

namespace vqmorph {
namespace {

using Pointer = Json::json_pointer;

// The keys are part of the released formats. One may be added, but none renamed.
void for_each_key(auto& preprocessing, const std::string& at, const auto& visit) {
  visit(at + "/recipe", preprocessing.method);
  visit(at + "/clip_sigma", preprocessing.clip_sigma);
  visit(at + "/deblend", preprocessing.deblend);
  visit(at + "/stretch", preprocessing.stretch);
  visit(at + "/resize", preprocessing.resize);
  visit(at + "/round", preprocessing.round);
}

void for_each_key(auto& recipe, const auto& visit) {
  auto& network = recipe.network;
  auto& losses = recipe.losses;
  visit("/recipe", recipe.name);
  for_each_key(recipe.preprocessing, "/preprocessing", visit);
  visit("/network/stamp/side", network.stamp.side);
  visit("/network/stamp/bands", network.stamp.bands);
  visit("/network/width", network.width);
  visit("/network/residual_width", network.residual_width);
  visit("/network/residual_blocks", network.residual_blocks);
  visit("/network/backbone_width", network.backbone_width);
  visit("/network/code_dim", network.code_dim);
  visit("/network/codebook", network.codebook);
  visit("/network/learn_projection", network.learn_projection);
  visit("/network/views", network.views);
  visit("/network/view_side", network.view_side);
  visit("/network/optics/field", network.local_contrast.field);
  visit("/network/optics/fine_sigma", network.local_contrast.fine_sigma);
  visit("/network/optics/broad_sigma", network.local_contrast.broad_sigma);
  visit("/network/optics/unit", network.local_contrast.unit);
  visit("/network/optics/floor", network.local_contrast.floor);
  visit("/network/optics/contrast", network.local_contrast.contrast);
  visit("/network/optics/with_brightness", network.local_contrast.with_brightness);
  visit("/network/numbers", network.numbers);
  visit("/network/outputs", network.outputs);
  visit("/network/taught_by", recipe.taught_by);
  visit("/network/rates", recipe.rates);
  visit("/training/steps", recipe.schedule.steps);
  visit("/training/batch", recipe.schedule.batch);
  visit("/training/shrink_batch", recipe.schedule.shrink_batch);
  visit("/training/learning_rate", recipe.schedule.learning_rate);
  visit("/training/weight_decay", recipe.schedule.weight_decay);
  visit("/training/cosine", recipe.schedule.cosine);
  visit("/training/reconstruction_weight", losses.reconstruction_weight);
  visit("/training/commitment", losses.commitment);
  visit("/training/lambda", losses.lambda);
  visit("/training/silhouette_start", losses.silhouette_start);
  visit("/training/silhouette_gradient", losses.silhouette_gradient);
  visit("/training/temperature", losses.temperature);
  visit("/training/ema", losses.ema);
  visit("/training/ema_decay", losses.ema_decay);
  visit("/training/revive", losses.revive);
  visit("/training/pair_weight", losses.pair_weight);
  visit("/training/pair_temperature", losses.pair_temperature);
  visit("/training/augmentation/zoom", losses.augmentation.zoom);
  visit("/training/augmentation/shear", losses.augmentation.shear);
  visit("/training/augmentation/shift", losses.augmentation.shift);
  visit("/training/augmentation/companions", losses.augmentation.companions);
  visit("/training/augmentation/tone", losses.augmentation.tone);
  visit("/training/augmentation/gain", losses.augmentation.gain);
  visit("/training/augmentation/offset", losses.augmentation.offset);
  visit("/training/augmentation/noise", losses.augmentation.noise);
  visit("/training/augmentation/tilt", losses.augmentation.tilt);
  visit("/training/validation", recipe.selection.validation);
  visit("/training/keep_last", recipe.selection.keep_last);
  visit("/training/seed", recipe.seed);
  visit("/training/losses", losses.list);
  visit("/precision", recipe.precision);
  visit("/ingredients", recipe.ingredients);
}

template <class T>
Json written(const T& value) {
  if constexpr (std::is_pointer_v<T>) {
    return value->name;
  } else if constexpr (std::is_same_v<T, float>) {
    return io::parse_number<double>(fmt::format("{}", value))
        .value_or(NAN);  // 0.1, not 0.100000001.
  } else {
    return value;
  }
}

[[noreturn]] void refuse_value(const std::string& key, const Json& given, std::string_view wanted) {
  fail<InvalidOption>("'{}' is {}, and must be {}", Pointer(key).back(), shown(given), wanted);
}

template <class T>
void read_value(const std::string& key, const Json& given, T& field) {
  const auto require = [&](bool fits, std::string_view wanted) {
    if (!fits) {
      refuse_value(key, given, wanted);
    }
  };
  if constexpr (std::is_same_v<T, bool>) {
    require(given.is_boolean(), "true or false");
  } else if constexpr (std::is_arithmetic_v<T>) {
    const double number = given.is_number() ? given.get<double>() : -1;
    const double most = std::is_same_v<T, float> ? 1e3 : 1e38;
    require(number >= 0 && number <= most, fmt::format("a number from 0 to {}", most));
    require(!std::is_integral_v<T> || given.is_number_integer() ||
                (number == std::floor(number) && number < 1e15),
            "a whole number");
  } else if constexpr (std::is_same_v<T, std::string>) {
    require(given.is_string(), "a word");
  } else if constexpr (std::is_same_v<T, Json>) {
    require(given.type() == field.type(), field.is_array() ? "a list" : "names with values");
  } else {
    require(given.is_array() && std::ranges::all_of(given, &Json::is_string), "a list of names");
  }
  field = given.get<T>();
}

void read_value(const std::string& key, const Json& given, const StampMethod*& method) {
  std::vector<std::string_view> names;
  for (const StampMethod* known : stamp_methods()) {
    if (given == names.emplace_back(known->name)) {
      method = known;
      return;
    }
  }
  refuse_value(key, given, fmt::format("one of {}", fmt::join(names, ", ")));
}

/// Null if there is none, or if something on the way there has no names.
const Json* find_key(const Json& all, const std::string& key) {
  return all.contains(Pointer(key)) ? &all.at(Pointer(key)) : nullptr;
}

/// Refuses a key of the section `at` that no recipe has.
// NOLINTNEXTLINE(misc-no-recursion): as deep as our own keys are.
void require_known(const Json& section, const std::string& at, const std::set<std::string>& keys) {
  std::set<std::string> here;
  for (const std::string& key : keys) {
    if (key.starts_with(at + '/')) {
      here.insert(key.substr(at.size() + 1, key.find('/', at.size() + 1) - at.size() - 1));
    }
  }
  const std::string where = at.empty() ? "a recipe" : fmt::format("'{}'", Pointer(at).back());
  if (!section.is_object()) {
    fail<InvalidOption>("{} is {}, and must be names with values", where, shown(section));
  }
  for (const auto& entry : section.items()) {
    if (!here.contains(entry.key())) {
      fail<InvalidOption>("{} has no key {}, but only {}", where, shown(entry.key()),
                          fmt::join(here, ", "));
    }
    if (const std::string key = fmt::format("{}/{}", at, entry.key()); !keys.contains(key)) {
      require_known(entry.value(), key, keys);
    }
  }
}

void require_known(const Json& all, std::set<std::string> keys = {}) {
  const Recipe any;
  for_each_key(any, [&](const std::string& key, const auto&) { keys.insert(key); });
  for (const char* part : kParts) {
    keys.insert(fmt::format("/network/{}", part));
  }
  require_known(all, "", keys);
}

/// Whether the key is of a setting that no part of the recipe names.
auto idleness_in(const Recipe& recipe) {
  return
      [own = recipe.own_settings(), variables = variables_of({}).values](const std::string& key) {
        const Pointer pointer(key);
        const std::string& name = pointer.back();
        return (variables.contains(name) || name == "clip_sigma") && !own.contains(name) &&
               name != "side" && name != "bands" && name != "outputs";
      };
}

}  // namespace

void Recipe::apply(const Json& keys) {
  for_each_key(*this, [&](const std::string& key, auto& field) {
    if (const Json* given = find_key(keys, key)) {
      read_value(key, *given, field);
    }
  });
  for (const char* part : kParts) {
    if (const Json* given = find_key(keys, fmt::format("/network/{}", part));
        given != nullptr && given->is_null()) {
      network.parts.erase(part);
    } else if (given != nullptr) {
      network.parts[part] = *given;
    }
  }
}

Json as_json(const Preprocessing& preprocessing) {
  Json all;
  for_each_key(preprocessing, "", [&](const std::string& key, const auto& field) {
    all[Pointer(key)] = written(field);
  });
  return all;
}

Json as_json(const Recipe& recipe) {
  Json all;
  for_each_key(recipe, [&, idle = idleness_in(recipe)](const std::string& key, const auto& field) {
    const Json value = written(field);
    // By now the batch has shrunk, if it had to.
    if (!idle(key) && !value.empty() && value != Json("") && !key.ends_with("/shrink_batch")) {
      all[Pointer(key)] = value;
    }
  });
  for (const char* part : kParts) {
    if (recipe.network.parts.contains(part)) {
      all["network"][part] = recipe.network.parts.at(part);
    }
  }
  return all;
}

Recipe parse_recipe(std::string_view text, const io::Path& name) {
  return blaming(name.string(), [&] {
    const Json keys = io::parse_yaml(text);
    require_known(keys, {"/base", "/reading"});
    std::string base;
    if (keys.contains("base")) {
      read_value("/base", keys["base"], base);
    }
    const Recipe start = base.empty() ? Recipe() : recipe_named(base);
    Recipe recipe = start;
    recipe.name = name.stem();
    recipe.schedule.shrink_batch &= find_key(keys, "/training/batch") == nullptr;
    recipe.apply(keys);
    recipe.validate();
    for_each_key(
        start, [&, idle = idleness_in(recipe)](const std::string& key, const auto& before) {
          if (const Json* given = find_key(keys, key);
              given != nullptr && idle(key) && *given != written(before)) {
            fail<InvalidOption>("'{}' would do nothing, since no part of the recipe uses it",
                                Pointer(key).back());
          }
        });
    for (const auto& entry : recipe.ingredients.items()) {
      blaming("ingredient " + shown(entry.key()), [&] { require_known(entry.value()); });
    }
    return recipe;
  });
}

Recipe read_recipe(const io::Path& path) {
  return parse_recipe(io::read_head(path, io::kMaxYamlBytes + 1), path);
}

}  // namespace vqmorph
