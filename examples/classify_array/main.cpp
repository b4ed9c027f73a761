// Trains on images in memory, sorts them into classes, and puts new galaxies in those classes.
#include <iostream>

#include "io/formats/csv.hpp"
#include "pipeline/classes.hpp"
#include "pipeline/model.hpp"
#include "pipeline/simulate.hpp"

int main() try {
  using namespace vqmorph;
  const std::vector<float> pixels = simulate(300).pixels;  // Your own images go here.
  const ImageSource images =
      ImageSource::from_array({.pixels = pixels, .count = 300, .height = 64, .width = 64});

  Recipe recipe = default_recipe();
  recipe.schedule.steps = 100;  // A short run. The default is 400.
  const Observer observer{.on_note = [](const std::string& line) { std::cerr << line << '\n'; }};
  const auto [model, codes] = Model::fit_and_encode(images, recipe, {}, observer);
  const Classes classes = Classes::fit(codes, {.clusters = 4});
  model.save({"model.h5"});
  classes.save({"tree.h5"});

  const Simulation more = simulate(20, 1);
  const Codes new_codes = Model::load("model.h5").encode(ImageSource::from_array(more.images()));
  std::cout << io::format_csv(Classes::load("tree.h5").assign(new_codes));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
