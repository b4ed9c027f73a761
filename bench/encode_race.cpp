// Encodes the same galaxies on the GPU and on the CPU, times both, and fails unless they agree.
// Usage: encode_race [INPUT...]
#include <chrono>
#include <iostream>

#include "base/parallel.hpp"
#include "tests/support/agreement.hpp"

namespace vqmorph {
namespace {

double seconds_of(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The devices take turns, and each has its best of some rounds.
bool race(const Model& model, const std::string& name, const ImageSource& images) {
  constexpr int kRounds = 2;
  std::array<Codes, 2> codes;
  std::array<double, 2> least{INFINITY, INFINITY};
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; const Device device : {Device::kCuda, Device::kCpu}) {
      least.at(i) =
          std::min(least.at(i),
                   seconds_of([&] { codes.at(i) = model.encode(images, {.compute = {device}}); }));
      ++i;
    }
  }
  const auto count = static_cast<double>(codes[0].ids.size());
  const test::Disagreement apart(codes[0], codes[1]);
  std::cout
      << fmt::format(
             "{} {}: {:.0f} a second on the GPU and {:.0f} on the CPU, or {:.1f} times\n  {}\n",
             count, name, count / least[0], count / least[1], least[1] / least[0], apart.describe())
      << std::flush;
  return apart.is_rounding();
}

bool race_simulated(const Model& model, Index side, Index distinct, Index copies) {
  std::vector<float> pixels(distinct * side * side);
  parallel_for(distinct, [&](Index i) {
    std::ranges::copy(test::simulated_cutout(side, i).pixels, pixels.begin() + i * side * side);
  });
  return race(
      model, fmt::format("simulated cutouts of {} pixels", side),
      ImageSource::from_arrays(std::vector(copies, io::ImageArray{pixels, distinct, side, side})));
}

bool race_all(const std::vector<io::Path>& inputs) {
  const Model model = Model::load(kBuiltin);
  const Image one = test::simulated_cutout(64, 0);
  for (const auto& [name, device] : {std::pair("GPU", Device::kCuda), {"CPU", Device::kCpu}}) {
    const auto encode = [&, chosen = device] {
      std::ignore = model.encode(ImageSource::from_array({one.pixels, 1, 64, 64}), {{chosen}});
    };
    const double first = seconds_of(encode);
    std::cout << fmt::format("one galaxy on the {}: {:.0f} ms at the first call, and then {:.1f}\n",
                             name, 1e3 * first,
                             1e3 * std::min(seconds_of(encode), seconds_of(encode)));
  }
  const bool small = race_simulated(model, 64, 2000, 30);
  const bool large = race_simulated(model, 256, 500, 24);
  return (inputs.empty() || race(model, "galaxies of the input", ImageSource({inputs}))) && small &&
         large;
}

}  // namespace
}  // namespace vqmorph

int main(int argc, char** argv) try {
  if (!vqmorph::race_all({argv + 1, argv + argc})) {
    vqmorph::fail("the GPU and the CPU disagree by more than rounding");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "encode_race: " << error.what() << '\n';
  return 1;
}
