#include "pipeline/encoding/preparing_check.hpp"

#include "base/error.hpp"
#include "measure/psf.hpp"
#include "measure/structure.hpp"
#include "sim/observe.hpp"
#include "sim/render.hpp"
#include "vq/lockstep.hpp"

namespace vqmorph {
namespace {

/// With a star beside it. It is bright, so that no threshold turns on the rounding.
Image test_galaxy(Index side, double index) {
  Galaxy galaxy;
  galaxy.bulge = {1, static_cast<double>(side) / 10, index, 0.6, index, 0.3, -0.2};
  galaxy.clumps = {{0.2, 0.3, 0.5, 1, 0, static_cast<double>(side) / 4, 5}};
  Random random(side);
  return observe(render(galaxy, side), {2.2, 4e5, 100}, random);
}

}  // namespace

void check_preparing(Backend& gpu, const Recipe& recipe) {
  const StampShape shape = recipe.network.stamp;
  const std::array images{test_galaxy(40, 1), test_galaxy(33, 2.5)};
  const std::array others{std::vector(shape.bands - 1, images[0]),
                          std::vector(shape.bands - 1, images[1])};
  const Psf psf = psf_of({.seeing = 2.2});
  const std::array<GalaxyBatch::Entry, 2> entries{
      {{.image = images.data(), .other_bands = others[0], .psf = psf},
       {.image = &images[1], .other_bands = others[1], .psf = psf}}};
  const Lockstep lockstep(gpu, Dtype::kF32);
  GalaxyBatch found(gpu);
  GalaxyBatch expected;
  if (is_standardised(recipe.preprocessing.method)) {
    found.standardise(entries, style_of(recipe.preprocessing), shape);
    expected.standardise(entries, style_of(recipe.preprocessing), shape);
    lockstep.compare("the stamps", found.stamps(), expected.stamps());
  }
  const std::span ours = found.measure(entries);
  const std::span theirs = expected.measure(entries);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    for (const Quantity& quantity : kQuantities) {
      const auto value = quantity.value;
      // Searches end a step sooner or later with the rounding.
      if (!(std::abs(ours[i].*value - theirs[i].*value) <
            0.02 * std::abs(theirs[i].*value) + 0.005)) {
        fail("on the GPU a galaxy's {} is {:.4g}, and on the CPU {:.4g}", quantity.name,
             ours[i].*value, theirs[i].*value);
      }
    }
  }
}

}  // namespace vqmorph
