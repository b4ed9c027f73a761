#include "tests/conformance/fixture.hpp"

#include "tests/support/gpu.hpp"

namespace vqmorph::test {
namespace {

constexpr std::uint8_t kFill = 0xff;

}  // namespace

void Conformance::SetUp() {
  try {
    backend_ = GetParam().open();
  } catch (const std::runtime_error& error) {
    ASSERT_TRUE(GetParam().needs_gpu && !gpu_required()) << error.what();
    GTEST_SKIP() << "needs a GPU: " << error.what();
  }
  arena_ = std::make_unique<Arena>(*backend_);
  // Fresh data for every test and target: stale shared memory must not hold the right answer.
  // --gtest_random_seed=N draws other data.
  random_ = Random(hash_combine(1 + GTEST_FLAG_GET(random_seed),
                                testing::UnitTest::GetInstance()->current_test_info()->name()));
}

void Conformance::TearDown() {
  for (const View<std::uint8_t> guard : guards_) {
    EXPECT_EQ(std::ranges::count(backend_->download(guard), kFill), guard.size)
        << "an operation wrote outside its operands";
  }
}

double Conformance::rounding() const {
  switch (type()) {
    case Dtype::kBf16:
      return 0x1p-7;
    case Dtype::kF16:
      return 0x1p-9;
    default:
      return kSummed;
  }
}

Tensor Conformance::tensor(const Numbers& values) {
  const Tensor result = tensor(std::ssize(values));
  write_floats(*backend_, result, {values.begin(), values.end()});
  return result;
}

std::vector<float> Conformance::read(Tensor values) const { return read_floats(*backend_, values); }

void* Conformance::guarded(Index bytes) {
  const Index guard = emulated() ? 0 : 1024;
  const View<std::uint8_t> block = arena_->copy_of(std::vector(bytes + 2 * guard, kFill));
  guards_.push_back(block.slice(0, guard));
  guards_.push_back(block.slice(guard + bytes, guard));
  return block.data + guard;
}

INSTANTIATE_TEST_SUITE_P(On, Conformance, testing::ValuesIn(targets()),
                         testing::PrintToStringParamName());

}  // namespace vqmorph::test
