#include "bench/lab/results.hpp"
#include "bench/lab/workloads.hpp"
#include "kernels/variants.hpp"
#include "tests/conformance/fixture.hpp"
#include "tests/support/recipes.hpp"

namespace vqmorph::test {
namespace {

TEST_P(Conformance, EveryVariantInTheKernelLabIsRightAndAnIdleOneIsNot) {
  const std::shared_ptr<Backend> borrowed(&backend(), [](Backend*) {});
  std::set<const KernelVariant*> tried;
  std::set<std::string_view> seen;
  std::set<std::string_view> caught;
  const lab::Workloads work{every_layer("{type: nearest}"), type(), 70, 1, 37, {16, 300}};
  lab::for_each_case(borrowed, work, [&](const lab::Case& found) {
    const lab::Referee referee(backend(), found.spec, found.shipped);
    seen.insert(name_of(found.spec));
    if (!referee.fault_of([] {}).empty()) {
      caught.insert(name_of(found.spec));
    }
    for (const KernelVariant& variant : kernel_variants()) {
      if (const Operation planned = variant.plan_on(backend(), found.spec)) {
        EXPECT_EQ(referee.fault_of(planned), "") << variant.name << " at " << found.where;
        tried.insert(&variant);
      }
    }
  });
  EXPECT_EQ(seen, caught);
  EXPECT_TRUE(seen.contains("ClosePairs") && seen.contains("Convolve") && seen.contains("Measure"));
  EXPECT_GE(tried.size(), 2U);
}

}  // namespace
}  // namespace vqmorph::test
