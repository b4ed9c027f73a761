// The conformance suite sees only the kernels and types that this processor would choose.
#include <fmt/format.h>
#include <omp.h>

#include "kernels/arena.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/winograd/convolution.hpp"
#include "kernels/cpu/winograd/teams.hpp"
#include "kernels/cpu/winograd/vector_loops.hpp"
#include "tests/conformance/reference.hpp"

namespace vqmorph::test {
namespace {

namespace winograd = cpu::winograd;

/// AVX-512's vectors and blocks, in whatever instructions every processor has.
struct WideVectors {
  using Vector = float __attribute__((vector_size(64)));
  static constexpr int kVectors = 2;
  static constexpr int kRows = 8;

  template <class Loop, class... Arguments>
  static void run(Arguments... arguments) {
    Loop::run(arguments...);
  }
};

struct OneWideVector : WideVectors {
  static constexpr int kVectors = 1;
};

const std::vector<winograd::Kernels>& all_kernels() {
  static const std::vector<winograd::Kernels> kAll = [] {
    std::vector<winograd::Kernels> found = winograd::available_kernels();
    found.push_back(winograd::make_kernels<WideVectors>("wide"));
    found.push_back(winograd::make_kernels<OneWideVector>("one wide vector"));
    return found;
  }();
  return kAll;
}

std::vector<winograd::Kernels> kernels_for(const ConvShape& shape) {
  std::vector<winograd::Kernels> found = all_kernels();
  std::erase_if(found,
                [&](const auto& kernels) { return !winograd::Tiling::fits(shape, kernels); });
  return found;
}

class Winograd : public testing::Test {
 protected:
  Numbers draw(Index count) { return random_numbers(count, random); }

  Tensor tensor(const Numbers& values, Dtype type) {
    const Tensor result = arena.tensor(std::ssize(values), type);
    write_floats(*backend, result, {values.begin(), values.end()});
    return result;
  }

  /// Runs it twice, since the second run finds the first one's leavings in the scratch memory.
  std::vector<float> result_of(const Operation& operation, Tensor output) {
    operation();
    write_floats(*backend, output, std::vector(output.size, std::nanf("")));
    operation();
    return read_floats(*backend, output);
  }

  void check(const ConvShape& shape, Dtype type) {
    const double in_fp32 = winograd::Tiling::is_wide(shape) ? 1e-4 : 2e-5;
    const double tolerance = type == Dtype::kF32 ? in_fp32 : 0x1p-8;
    const Numbers fine = draw(shape.fine_count());
    const Numbers coarse = draw(shape.coarse_count());
    const Numbers weights = draw(shape.weight_count());
    for (const bool transposed : {false, true}) {
      const Numbers plain = transposed ? reference::convolve_transposed(shape, coarse, weights)
                                       : reference::convolve(shape, fine, weights);
      const Numbers bias = draw(transposed ? shape.channels : shape.filters);
      const Numbers gate = draw(std::ssize(plain));
      const Numbers add = draw(std::ssize(plain));
      Convolve op{shape, transposed, tensor(transposed ? coarse : fine, type),
                  tensor(weights, type), tensor(add, type)};
      for (const winograd::Kernels& kernels : kernels_for(shape)) {
        SCOPED_TRACE(fmt::format("{}, transposed {}", kernels.name, transposed));
        op.epilogue = {};
        op.frozen = false;
        EXPECT_TRUE(close(result_of(winograd::plan(op, kernels), op.output), plain, tolerance));
        op.epilogue = {tensor(bias, type), tensor(gate, type), tensor(add, type), true};
        op.frozen = true;
        EXPECT_TRUE(close(result_of(winograd::plan(op, kernels), op.output),
                          reference::epilogue(plain, bias, gate, add, true), 2 * tolerance));
      }
    }
    const Numbers gradient = reference::weight_gradient(shape, fine, coarse);
    const WeightGradient op{shape, tensor(fine, type), tensor(coarse, type),
                            arena.zeros<float>(shape.weight_count())};
    for (const winograd::Kernels& kernels : kernels_for(shape)) {
      EXPECT_TRUE(close(result_of(winograd::plan(op, kernels), as_tensor(op.gradient)), gradient,
                        tolerance))
          << kernels.name;
    }
  }

  std::unique_ptr<Backend> backend = make_cpu_backend();
  Arena arena{*backend};
  Random random{3};
};

TEST_F(Winograd, EveryKernelMatchesTheReferenceInEveryType) {
  // One tile; an odd number of tiles; batches that end in a part of the images taken at once;
  // channels that fill a panel only in pairs of pixels, or only a narrow panel.
  for (const ConvShape& shape : {ConvShape{1, 4, 32, 32, 3, 1}, ConvShape{3, 12, 96, 32, 3, 1},
                                 ConvShape{19, 8, 32, 64, 3, 1}, ConvShape{1, 8, 32, 96, 4, 2},
                                 ConvShape{11, 24, 32, 32, 4, 2}, ConvShape{3, 16, 16, 32, 4, 2},
                                 ConvShape{5, 8, 32, 48, 3, 1}, ConvShape{3, 8, 48, 16, 3, 1},
                                 ConvShape{2, 16, 8, 16, 4, 2}, ConvShape{2, 16, 48, 64, 4, 2},
                                 ConvShape{1, 4, 32, 32, 7, 1}, ConvShape{3, 12, 16, 32, 7, 1}}) {
    ASSERT_FALSE(kernels_for(shape).empty());
    for (const Dtype type : {Dtype::kF32, Dtype::kBf16}) {
      SCOPED_TRACE(fmt::format("batch {}, size {}, {}", shape.batch, shape.size, name_of(type)));
      check(shape, type);
    }
  }
}

TEST_F(Winograd, Bf16ProductsNeitherOverflowNorLoseSmallNumbers) {
  // Equal terms give the largest sums that block floating point can meet.
  const ConvShape shape{2, 8, 128, 32, 4, 2};
  for (const double size : {0.0, 0x1p-40, 1.0, 0x1p30}) {
    const Numbers fine(shape.fine_count(), size);
    const Numbers weights(shape.weight_count(), 0.5);
    const Numbers expected = reference::convolve(shape, fine, weights);
    const Convolve op{shape, false, tensor(fine, Dtype::kBf16), tensor(weights, Dtype::kBf16),
                      tensor(expected, Dtype::kBf16)};
    EXPECT_TRUE(close(result_of(winograd::plan(op, kernels_for(shape).front()), op.output),
                      expected, 0x1p-7))
        << size;
  }
}

TEST_F(Winograd, AnyNumberOfThreadsSharesTheWork) {
  const int usual = omp_get_max_threads();
  for (const int threads : {1, 7}) {
    omp_set_num_threads(threads);
    check({9, 16, 32, 32, 4, 2}, Dtype::kF32);
    check({9, 16, 32, 32, 4, 2}, Dtype::kBf16);
  }
  omp_set_num_threads(usual);
}

TEST_F(Winograd, ThreadsWithImagesOfTheirOwnShareAnyBatch) {
  const int usual = omp_get_max_threads();
  for (const int threads : {2, 3}) {
    omp_set_num_threads(threads);
    const ConvShape shape{13, 16, 32, 32, 3, 1};
    ASSERT_EQ(winograd::Teams(winograd::Tiling(shape, all_kernels()[0]), shape.batch).count(),
              threads);
    check(shape, Dtype::kF32);
  }
  omp_set_num_threads(usual);
}

TEST_F(Winograd, LeavesOtherShapesAlone) {
  for (const ConvShape& shape : {ConvShape{1, 6, 32, 32, 3, 1}, ConvShape{1, 8, 40, 32, 3, 1},
                                 ConvShape{1, 8, 32, 24, 3, 1}, ConvShape{1, 8, 32, 32, 5, 1},
                                 ConvShape{1, 8, 32, 32, 5, 2}, ConvShape{1, 8, 32, 32, 1, 1}}) {
    EXPECT_TRUE(kernels_for(shape).empty());
  }
}

}  // namespace
}  // namespace vqmorph::test
