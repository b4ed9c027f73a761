#include "bench/lab/lab.hpp"

#include "bench/lab/problems.hpp"
#include "tests/conformance/fixture.hpp"

namespace vqmorph::test {
namespace {

template <class Problem>
void expect_variants_right(Arena& arena, Index rows, Index codebook) {
  int tried = 0;
  for (const auto& variant : lab::variants<typename Problem::Op>()) {
    if (variant.device == arena.backend().name()) {
      SCOPED_TRACE(variant.name);
      const Problem problem(arena, rows, codebook);
      EXPECT_NE(problem.fault(), "") << "the check passes before the kernel has run";
      const Operation operation = variant.plan(arena, problem.op());
      operation();
      EXPECT_EQ(problem.fault(), "");
      ++tried;
    }
  }
  EXPECT_GE(tried, 1);
}

TEST_P(Conformance, EveryVariantInTheKernelLabIsRight) {
  for (const Index codebook : {16, 300}) {
    expect_variants_right<lab::QuantiseProblem>(arena(), 37, codebook);
    expect_variants_right<lab::HammingProblem>(arena(), codebook == 16 ? 70 : 9, codebook);
  }
}

}  // namespace
}  // namespace vqmorph::test
