#include <fmt/format.h>

#include <set>

#include "nn/program.hpp"
#include "tests/conformance/fixture.hpp"
#include "tests/conformance/reference.hpp"
#include "tests/support/shapes.hpp"
namespace vqmorph::test {
namespace {

/// Those of the paper's network.
std::set<ConvShape> network_shapes(Index batch) {
  return {{batch, 64, 1, 64, 4, 2},   {batch, 32, 64, 128, 4, 2}, {batch, 16, 128, 128, 4, 2},
          {batch, 8, 128, 128, 3, 1}, {batch, 8, 128, 32, 3, 1},  {batch, 8, 32, 128, 1, 1},
          {batch, 8, 128, 64, 1, 1},  {batch, 8, 64, 128, 3, 1}};
}

std::string describe(const ConvShape& s) {
  return fmt::format("{} of {}x{}, {} to {} channels, kernel {}, stride {}", s.batch, s.size,
                     s.size, s.channels, s.filters, s.kernel, s.stride);
}

TEST_P(Conformance, ConvolutionPassesMatchTheReference) {
  std::set<ConvShape> shapes = network_shapes(emulated() ? 1 : 32);
  shapes.insert(awkward_shapes().begin(), awkward_shapes().end());
  for (const ConvShape& shape : shapes) {
    SCOPED_TRACE(describe(shape));
    const Numbers fine = draw(shape.fine_count());
    const Numbers coarse = draw(shape.coarse_count());
    const Numbers weights = draw(shape.weight_count());
    const Convolve down{shape, false, tensor(fine), tensor(weights), tensor(shape.coarse_count())};
    const Convolve up{shape, true, tensor(coarse), down.weights, tensor(shape.fine_count())};
    const WeightGradient learn{shape, down.input, up.input, output<float>(shape.weight_count())};
    Program program(backend());
    program.add("down", down);
    program.add("up", up);
    program.add("learn", learn);
    program();
    EXPECT_TRUE(close(read(down.output), reference::convolve(shape, fine, weights), rounding()));
    EXPECT_TRUE(
        close(read(up.output), reference::convolve_transposed(shape, coarse, weights), rounding()));
    EXPECT_TRUE(
        close(read(learn.gradient), reference::weight_gradient(shape, fine, coarse), rounding()));
  }
}

TEST_P(Conformance, ConvolutionGradientsMatchFiniteDifferences) {
  const ConvShape shape{2, 4, 3, 2, 4, 2};
  Numbers fine = draw(shape.fine_count());
  Numbers weights = draw(shape.weight_count());
  const Numbers slope = draw(shape.coarse_count());
  const auto loss = [&] {
    return reference::dot(reference::convolve(shape, fine, weights), slope);
  };
  const Convolve data{shape, true, tensor(slope), tensor(weights), tensor(shape.fine_count())};
  const WeightGradient learn{shape, tensor(fine), data.input, output<float>(shape.weight_count())};
  backend().run(data);
  backend().run(learn);
  EXPECT_TRUE(close(read(data.output), finite_gradient(fine, loss), rounding()));
  EXPECT_TRUE(close(read(learn.gradient), finite_gradient(weights, loss), rounding()));
}

TEST_P(Conformance, EveryEpilogueFollowsEveryKindOfConvolution) {
  for (const ConvShape& shape : {ConvShape{2, 4, 8, 16, 3, 1}, ConvShape{2, 3, 5, 6, 1, 1},
                                 ConvShape{2, 6, 1, 8, 4, 2}, ConvShape{3, 1, 130, 131, 1, 1}}) {
    for (unsigned parts = 0; parts < 64; ++parts) {
      SCOPED_TRACE(fmt::format("{}, parts {:06b}", describe(shape), parts));
      const auto has = [parts](unsigned bit) { return (parts >> bit & 1U) != 0; };
      const bool transposed = has(4);
      const Numbers in = draw(transposed ? shape.coarse_count() : shape.fine_count());
      const Numbers weights = draw(shape.weight_count());
      const Numbers plain = transposed ? reference::convolve_transposed(shape, in, weights)
                                       : reference::convolve(shape, in, weights);
      const Index channels = transposed ? shape.channels : shape.filters;
      const Numbers bias = draw(has(0) ? channels : 0);
      const Numbers gate = draw(has(1) ? std::ssize(plain) : 0);
      const Numbers add = draw(has(2) ? std::ssize(plain) : 0);
      const auto optional = [&](const Numbers& values) {
        return values.empty() ? Tensor{} : tensor(values);
      };
      const Convolve op{shape,
                        transposed,
                        tensor(in),
                        tensor(weights),
                        tensor(std::ssize(plain)),
                        {optional(bias), optional(gate), optional(add), has(3),
                         has(5) ? tensor(std::ssize(plain)) : Tensor{}}};
      const Numbers expected = reference::epilogue(plain, bias, gate, add, has(3));
      backend().run(op);
      EXPECT_TRUE(close(read(op.output), expected, 2 * rounding()));
      if (has(5)) {
        std::vector<float> rectified = read(op.output);
        std::ranges::replace_if(rectified, [](float value) { return value < 0; }, 0.F);
        EXPECT_EQ(read(op.epilogue.rectified), rectified);
      }
    }
  }
}

TEST_P(Conformance, AnImageMayStayInFp32) {
  const ConvShape shape{3, 10, 1, 37, 4, 2};
  const Numbers image = draw(shape.fine_count());
  const Numbers weights = draw(shape.weight_count());
  const Numbers slope = draw(shape.coarse_count());
  const Convolve op{shape, false, as_tensor(floats(image)), tensor(weights),
                    tensor(shape.coarse_count())};
  const WeightGradient learn{shape, op.input, tensor(slope), output<float>(shape.weight_count())};
  backend().run(op);
  backend().run(learn);
  EXPECT_TRUE(close(read(op.output), reference::convolve(shape, image, weights), rounding()));
  EXPECT_TRUE(
      close(read(learn.gradient), reference::weight_gradient(shape, image, slope), kSummed));
}

TEST_P(Conformance, AForksGradientsAreAllThereAfterItsJoin) {
  Program program(backend());
  std::vector<std::pair<View<float>, Numbers>> expected;
  for (const ConvShape& shape : awkward_shapes()) {
    const Numbers fine = draw(shape.fine_count());
    const Numbers coarse = draw(shape.coarse_count());
    const WeightGradient weights{shape, tensor(fine), tensor(coarse),
                                 output<float>(shape.weight_count())};
    const BiasGradient bias{weights.coarse, output<float>(shape.filters)};
    program.defer("weights", weights);
    program.defer("bias", bias);
    expected.emplace_back(weights.gradient, reference::weight_gradient(shape, fine, coarse));
    Numbers& sums = expected.emplace_back(bias.gradient, Numbers(shape.filters)).second;
    for (Index i = 0; i < shape.coarse_count(); ++i) {
      sums[i % shape.filters] += coarse[i];
    }
  }
  program.join("all");
  const Operation replay = backend().record(program);
  for (int run = 0; run < 2; ++run) {
    replay();
    for (const auto& [gradient, numbers] : expected) {
      EXPECT_TRUE(close(read(gradient), numbers, rounding()));
      backend().upload(gradient, std::vector<float>(gradient.size, NAN));
    }
  }
}

}  // namespace
}  // namespace vqmorph::test
