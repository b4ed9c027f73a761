#include <fmt/format.h>

#include <set>

#include "nn/program.hpp"
#include "tests/conformance/fixture.hpp"
#include "tests/conformance/reference.hpp"
#include "tests/support/shapes.hpp"
#include "vq/architecture.hpp"

namespace vqmorph::test {
namespace {

std::set<ConvShape> network_shapes(Index batch) {
  std::set<ConvShape> shapes;
  for (const Architecture& half : {encoder_architecture({}), decoder_architecture({})}) {
    for (const auto& [layer, shape] : half.convolutions(batch)) {
      shapes.insert(shape);
    }
  }
  return shapes;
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
    Program program(arena());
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
  for (const ConvShape& shape :
       {ConvShape{2, 4, 8, 16, 3, 1}, ConvShape{2, 3, 5, 6, 1, 1}, ConvShape{2, 6, 1, 8, 4, 2}}) {
    for (unsigned parts = 0; parts < 32; ++parts) {
      SCOPED_TRACE(fmt::format("{}, parts {:05b}", describe(shape), parts));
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
                        {optional(bias), optional(gate), optional(add), has(3)}};
      const Operation operation = plan_layer_operation(arena(), op);
      operation();
      EXPECT_TRUE(close(read(op.output), reference::epilogue(plain, bias, gate, add, has(3)),
                        2 * rounding()));
    }
  }
}

TEST_P(Conformance, UnfoldCopiesPatchesAndFoldIsItsTranspose) {
  for (ConvShape shape :
       {ConvShape{3, 10, 1, 0, 4, 2}, ConvShape{2, 7, 1, 0, 3, 1}, ConvShape{1, 9, 1, 0, 8, 1}}) {
    // With one filter for each tap, each picking out that tap, a convolution is the unfolding.
    shape.filters = shape.kernel * shape.kernel;
    Numbers identity(shape.weight_count());
    for (Index tap = 0; tap < shape.filters; ++tap) {
      identity[tap * shape.filters + tap] = 1;
    }
    const Numbers image = draw(shape.fine_count());
    const Numbers patches = draw(shape.coarse_count());
    const Unfold unfold{shape, tensor(image), tensor(shape.coarse_count())};
    const Fold fold{shape, tensor(patches), tensor(shape.fine_count())};
    backend().run(unfold);
    backend().run(fold);
    EXPECT_TRUE(close(read(unfold.patches), reference::convolve(shape, image, identity), 0));
    EXPECT_TRUE(close(read(fold.image), reference::convolve_transposed(shape, patches, identity),
                      rounding()));
  }
}

}  // namespace
}  // namespace vqmorph::test
