// Our side of bench/peer.py, which keeps it running between its own timings.
// Usage: peer_driver DEVICE RECIPE INPUT...
// Answers each line of standard input with one line:
//   step N      milliseconds a whole training step, over N steps
//   encode N    milliseconds for the first N stamps, from host memory to codes in host memory
//   dump FILE   writes the prepared stamps as bare floats
//   trace FILE  writes 20 fp32 steps' batches, losses, weights and gradients
#include <exception>
#include <iostream>

#include "base/error.hpp"
#include "io/formats/hdf5_file.hpp"
#include "kernels/select.hpp"
#include "kernels/timing.hpp"
#include "pipeline/sample.hpp"
#include "vq/architecture.hpp"
#include "vq/encoder.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {
namespace {

constexpr StampShape kShape;

void trace(Backend& backend, const Galaxies& galaxies, const io::Path& path) {
  const TrainConfig config{.schedule = {.steps = 20}, .losses = {.silhouette_start = 0}};
  const Trainer trainer(backend, galaxies.stamps, {}, config, Dtype::kF32);
  const Autoencoder& model = trainer.model();
  io::Hdf5File file = io::Hdf5File::create(path);
  const auto write_all = [&](const std::string& group, const Weights& arrays) {
    for (const NamedArray& array : arrays) {
      file.write(group + array.name, array.shape, array.values);
    }
  };
  io::Reals losses;
  for (Index step = 0; step < config.schedule.steps; ++step) {
    write_all(fmt::format("{}/weights/", step), model.parameters.weights());
    trainer.step()();
    write_all(fmt::format("{}/gradients/", step), model.parameters.gradients());
    file.write(fmt::format("{}/images", step), {config.schedule.batch, kShape.side, kShape.side},
               backend.download(model.images));
    losses.push_back(
        loss_of(backend.download(model.history)[step], step, config, trainer.variance()));
  }
  file.write({"loss", losses});
  file.write({"variance", io::Reals{trainer.variance()}});
  file.close();
}

void serve(const std::string& device_name, const std::string& recipe_name,
           const std::vector<io::Path>& inputs) {
  const DeviceChoice device = select_backend(device_name == "cpu" ? Device::kCpu : Device::kCuda);
  Backend& backend = *device.backend;
  const Dtype type = backend.fastest_type();
  Recipe recipe = recipe_named(recipe_name);
  recipe.schedule.steps = 100'000;
  const Sample galaxies = load_sample(ImageSource({inputs}), recipe);
  const Trainer trainer(backend, galaxies.stamps, recipe.network, recipe, type);
  const Operation step = backend.record(trainer.step());
  Encoder encoder(backend, recipe.network, initial_weights(recipe.network, 0));
  std::cout << backend.description() << ", " << name_of(type) << '\n' << std::flush;

  for (std::string command, argument;
       std::cin >> command && std::getline(std::cin >> std::ws, argument);) {
    if (command == "step") {
      std::cout << time_ms(backend, step, std::stoi(argument));
    } else if (command == "encode") {
      const auto part =
          std::span(galaxies.stamps)
              .first(std::min<Index>(std::stoi(argument), galaxies.size()) * kShape.count());
      CodeMatrix codes;
      std::cout << time_ms(backend, [&] { encoder.encode(part, codes); }, 1);
    } else if (command == "dump") {
      io::write_file(argument, {reinterpret_cast<const char*>(galaxies.stamps.data()),
                                std::span(galaxies.stamps).size_bytes()});
    } else if (command == "trace") {
      trace(backend, galaxies, argument);
    } else {
      fail("unknown command {}", command);
    }
    std::cout << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace vqmorph

int main(int argc, char** argv) try {
  if (argc < 4) {
    vqmorph::fail("usage: peer_driver DEVICE RECIPE INPUT...");
  }
  vqmorph::serve(argv[1], argv[2], {argv + 3, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "peer_driver: " << error.what() << '\n';
  return 1;
}
