#pragma once

#include <mutex>

#include "base/observer.hpp"
#include "io/results/json.hpp"
#include "io/results/label_file.hpp"
#include "io/tables/categories.hpp"
#include "pipeline/codes.hpp"

namespace vqmorph {

/// What the explorer's page asks about the user's labels. Any thread may call it. Each answer
/// describes the whole file as it then is, since other tabs and programs may write it too.
class LabelDesk {
 public:
  using Json = io::Json;

  /// Warns of whatever is amiss in the file. The codes must outlive it.
  LabelDesk(const io::Path& path, const Codes& codes, const Observer& observer);

  [[nodiscard]] io::Categories categories();

  Json describe();
  /// The answer has `before`, the first row's label until now. A request with `undoes` is not met,
  /// and its answer has `refused`, unless that label of the same `tab` stands.
  Json label(std::span<const Index> rows, const Json& request);
  /// Of the labels that are `gone`, `changed` or `foreign`: with `take`, they become these
  /// galaxies', and otherwise the file is right as it is.
  Json settle(const Json& request);
  /// Gives a label a digit key, or with `free` takes it away.
  Json key(const Json& request);

 private:
  [[nodiscard]] Json as_json(const io::LabelFile::State& state) const;

  std::mutex mutex_;
  io::LabelFile file_;
  std::size_t galaxies_;
};

}  // namespace vqmorph
