#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "kernels/arena.hpp"
#include "tests/support/numbers.hpp"

namespace vqmorph::test {

/// A back end and a storage type.
struct Target {
  std::string name;
  std::function<std::unique_ptr<Backend>()> open;
  std::optional<Dtype> type;  ///< Empty for the back end's fastest.
  /// Then AddressSanitizer guards the memory, and the largest cases would be too slow.
  bool emulated = false;
  bool needs_gpu = false;

  friend std::ostream& operator<<(std::ostream& out, const Target& target) {
    return out << target.name;
  }
};

/// Each test program defines its own.
std::vector<Target> targets();

/// Hands out operands between guard regions, and checks the guards when a test ends. Guards and
/// outputs start as NaN, so a stray read or a missed write spoils the result too.
class Conformance : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] Arena& arena() const { return *arena_; }
  [[nodiscard]] Dtype type() const { return GetParam().type.value_or(backend_->fastest_type()); }
  [[nodiscard]] static bool emulated() { return GetParam().emulated; }
  /// For a result that was rounded to `type()` up to three times, or summed in fp32.
  [[nodiscard]] double rounding() const;
  static constexpr double kSummed = 1e-4;

  template <class T>
  View<T> output(Index count) {
    return {static_cast<T*>(guarded(count * Index{sizeof(T)})), count};
  }
  template <class T>
  View<T> input(const std::vector<T>& values) {
    const View<T> view = output<T>(std::ssize(values));
    backend_->upload(view, values);
    return view;
  }
  View<float> floats(const Numbers& values) { return input<float>({values.begin(), values.end()}); }
  View<TrainState> state(const TrainState& value) { return input<TrainState>({value}); }

  Tensor tensor(Index count) { return {guarded(count * size_of(type())), count, type()}; }
  Tensor tensor(const Numbers& values);
  [[nodiscard]] std::vector<float> read(Tensor values) const;
  template <class T>
  [[nodiscard]] std::vector<T> read(View<T> values) const {
    return backend_->download(values);
  }

  Numbers draw(Index count) { return random_numbers(count, random_); }
  Random& random() { return random_; }

 private:
  void* guarded(Index bytes);

  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Arena> arena_;
  std::vector<View<std::uint8_t>> guards_;
  Random random_{0};
};

}  // namespace vqmorph::test
