// Our side of bench/peer.py, which keeps it running between its own timings.
// Usage: peer_driver DEVICE RECIPE INPUT...
// Answers each line of standard input with one line:
//   step N      milliseconds a whole training step, over N steps
//   encode N    milliseconds for the first N stamps, from host memory to codes in host memory
//   dump FILE   writes the prepared stamps as bare floats
//   recipe FILE writes the first weights so too, and answers with the recipe and their shapes as
//   JSON trace FILE  writes 20 fp32 steps' batches, losses, weights and gradients, and all that
//   went into
//               and came out of the quantiser
#include <exception>
#include <iostream>
#include <numeric>

#include "base/random.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/results/json.hpp"
#include "kernels/select.hpp"
#include "kernels/timing.hpp"
#include "pipeline/training/sample.hpp"
#include "vq/encoder.hpp"
#include "vq/outline.hpp"
#include "vq/test_examples.hpp"
#include "vq/trainer.hpp"

namespace vqmorph {
namespace {

void dump(const io::Path& path, std::span<const float> values) {
  io::write_file(path, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

void write_all(io::Hdf5File& file, const std::string& group, const Weights& arrays) {
  for (const NamedArray& array : arrays) {
    file.write(group + array.name, array.shape, array.values);
  }
}

void trace(Backend& backend, const Galaxies& galaxies, Recipe recipe, const io::Path& path) {
  recipe.schedule.steps = 20;
  // With a run's first biases, which are 0, rounding would open or shut each ReLU over blank sky.
  Random random(1);
  const Trainer trainer(backend, galaxies.examples(), recipe.network, recipe, Dtype::kF32,
                        test_weights(recipe.network, random));
  const TrainingStep& model = trainer.model();
  const Trace& parts = model.trace;
  io::Hdf5File file = io::Hdf5File::create(path);
  io::Reals losses;
  for (Index step = 0; step < recipe.schedule.steps; ++step) {
    const auto write = [&](const std::string& name, Tensor tensor, io::Shape shape = {}) {
      if (tensor) {
        shape.insert(shape.begin(), tensor.size / std::reduce(shape.begin(), shape.end(), Index{1},
                                                              std::multiplies()));
        file.write(fmt::format("{}/{}", step, name), shape, read_floats(backend, tensor));
      }
    };
    const auto shape_of = [](MapShape map) { return io::Shape{map.side, map.side, map.channels}; };
    write_all(file, fmt::format("{}/weights/", step), model.parameters.weights());
    for (std::size_t i = 0; i + 2 < model.tape.running.size(); ++i) {
      write(fmt::format("counts{}", i), as_tensor(model.tape.running[i]));
    }
    trainer.step()();
    write_all(file, fmt::format("{}/gradients/", step), model.parameters.gradients());
    write("stamps", as_tensor(parts.batch.stamps), shape_of(parts.objective.output->shape));
    write("numbers", as_tensor(parts.batch.numbers), {1, 1, std::ssize(recipe.network.numbers)});
    for (const Program::Entry& entry : model.forward.entries()) {
      if (const auto* views = entry.spec ? std::get_if<Views>(&*entry.spec) : nullptr) {
        write("views", views->views, {views->side, views->side, views->channels()});
      }
    }
    if (const auto& quantised = parts.quantised) {
      const io::Shape shape = shape_of(parts.latents->shape);
      write("latents", parts.latents->tensor, shape);
      write("latents_gradient", Tape::gradient_of(*parts.latents), shape);
      write("compared", quantised->compared->tensor, shape);
      write("compared_gradient", Tape::gradient_of(*quantised->compared), shape);
      write("quantised", quantised->output->tensor, shape);
      write("quantised_gradient", quantised->output->gradient, shape);
      const std::vector<Code> codes = backend.download(quantised->codes);
      file.write({fmt::format("{}/codes", step), io::Integers(codes.begin(), codes.end())});
      io::Integers rows;
      for (Index code = 0; code < quantised->codebook; ++code) {
        rows.push_back(
            static_cast<Index>(hash_combine(step, code) % (codes.size() / quantised->stages)));
      }
      file.write({fmt::format("{}/revival_rows", step), rows});
    }
    losses.push_back(model.loss_of(backend.download(model.history)[step], step));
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
  Recipe recipe = RecipeChanges{.name = recipe_name}.applied_to(default_recipe());
  recipe.schedule.steps = 100'000;
  const Sample galaxies = load_sample(ImageSource({inputs}), recipe);
  const Trainer trainer(backend, galaxies.examples(), recipe.network, recipe, type);
  const Operation step = backend.record(trainer.step());
  Encoder encoder(backend, recipe.network, initial_weights(recipe.network, 0));
  std::cout << backend.description() << ", " << name_of(type) << '\n' << std::flush;

  for (std::string command, argument;
       std::cin >> command && std::getline(std::cin >> std::ws, argument);) {
    if (command == "step") {
      std::cout << time_ms(backend, step, std::stoi(argument));
    } else if (command == "encode") {
      const auto part = std::span(galaxies.stamps)
                            .first(std::min<Index>(std::stoi(argument), galaxies.size()) *
                                   recipe.network.stamp.count());
      CodeMatrix codes;
      std::cout << time_ms(backend, [&] { encoder.encode({part, galaxies.numbers}, codes); }, 1);
    } else if (command == "dump") {
      dump(argument, galaxies.stamps);
    } else if (command == "recipe") {
      Json answer{{"recipe", as_json(recipe)}};
      std::vector<float> all;
      for (const NamedArray& array : initial_weights(recipe.network, 0)) {
        answer["shapes"][array.name] = array.shape;
        all.insert(all.end(), array.values.begin(), array.values.end());
      }
      dump(argument, all);
      std::cout << io::as_ascii(answer);
    } else if (command == "trace") {
      trace(backend, galaxies, recipe, argument);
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
