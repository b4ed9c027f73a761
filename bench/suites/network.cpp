#include <fmt/format.h>

#include <memory>
#include <set>

#include "bench/random_data.hpp"
#include "bench/suites/suite.hpp"
#include "nn/weights.hpp"
#include "vq/architecture.hpp"
#include "vq/trainer.hpp"

namespace vqmorph::bench {
namespace {

constexpr Index kBatch = Schedule().batch;

double flops_of(const ConvShape& shape) {
  return 2 * static_cast<double>(shape.coarse_pixels() * shape.weight_count());
}

std::vector<std::pair<Layer, ConvShape>> convolutions_of(const NetworkConfig& network) {
  auto all = network.model->encoder(network).convolutions(kBatch);
  std::ranges::copy(network.model->decoder(network).convolutions(kBatch), std::back_inserter(all));
  return all;
}

/// Named after the first layer of its shape. A transposed layer's passes are the same three.
void add_convolution(Suite& suite, const std::string& layer, const ConvShape& shape) {
  for (const std::string pass : {"forward", "input_gradient", "weight_gradient"}) {
    suite.add(fmt::format("convolution/{}/{}", layer, pass), {.flops = flops_of(shape)},
              [=, type = suite.type()](Arena& arena) {
                const Tensor fine = random_tensor(arena, shape.fine_count(), type);
                const Tensor coarse = random_tensor(arena, shape.coarse_count(), type);
                const Tensor weights = random_tensor(arena, shape.weight_count(), type);
                OperationSpec spec = Convolve{shape, false, fine, weights, coarse};
                if (pass == "input_gradient") {
                  spec = Convolve{shape, true, coarse, weights, fine};
                } else if (pass == "weight_gradient") {
                  spec = WeightGradient{shape, fine, coarse, arena.zeros<float>(weights.size)};
                }
                return arena.backend().plan(spec);
              });
  }
}

void add_quantiser(Suite& suite) {
  constexpr Index kRows = kBatch * 64;
  for (const Index codebook : {16, 512}) {
    suite.add(fmt::format("quantiser/{}", codebook),
              {.flops = 3 * static_cast<double>(kRows * codebook * 64)}, [=](Arena& arena) {
                return arena.backend().plan(random_quantise(arena, kRows, codebook));
              });
  }
}

void add_adam(Suite& suite) {
  const Index count = count_parameters(initial_weights({}, 0));
  const Dtype type = suite.type();
  const Index bytes =
      count * (7 * Index{sizeof(float)} + (type == Dtype::kF32 ? 0 : size_of(type)));
  suite.add("adam", {.bytes = static_cast<double>(bytes)}, [=](Arena& arena) {
    Parameters parameters(arena, {{"all", {count}, random_floats(count)}}, type);
    parameters.set_gradients({{"all", {count}, random_floats(count)}});
    return arena.backend().plan(parameters.make_adam(1e-6F, arena.copy_of<TrainState>({{}})));
  });
}

void add_step(Suite& suite, const std::string& name, const NetworkConfig& network) {
  const auto layers = convolutions_of(network);
  double flops = -flops_of(layers.front().second);  // The first layer needs no input gradient.
  for (const auto& [layer, shape] : layers) {
    flops += 3 * flops_of(shape);
  }
  suite.add("step/" + name, {.flops = flops}, [=, type = suite.type()](Arena& arena) -> Operation {
    const auto stamps =
        std::make_shared<std::vector<float>>(random_floats(256 * network.stamp.count()));
    const auto trainer = std::make_shared<Trainer>(
        arena.backend(), *stamps, network, TrainConfig{.schedule = {.steps = 100'000}}, type);
    return holding(stamps, [trainer] { trainer->step()(); });
  });
}

}  // namespace

void add_network_benchmarks(Suite& suite) {
  std::set<ConvShape> seen;
  for (const auto& [layer, shape] : convolutions_of({})) {
    if (seen.insert(shape).second) {
      add_convolution(suite, layer.name, shape);
    }
  }
  add_quantiser(suite);
  add_adam(suite);
  add_step(suite, "vqvae", {});
  add_step(suite, "cae", {.model = &kCae});
}

}  // namespace vqmorph::bench
