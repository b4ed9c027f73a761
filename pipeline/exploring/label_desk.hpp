#pragma once

#include <mutex>

#include "base/observer.hpp"
#include "io/results/json.hpp"
#include "io/results/label_file.hpp"
#include "io/tables/categories.hpp"
#include "pipeline/codes.hpp"

namespace vqmorph {

/// What the explorer's page asks about the user's labels. Any thread may call it. Each answer
/// describes a whole column as it then is, since other tabs and programs may write it too. That is
/// the column of the request's `question`, which is `label` if it names none.
class LabelDesk {
 public:
  using Json = io::Json;

  /// Warns of whatever is amiss in the file. The codes must outlive it.
  LabelDesk(const io::Path& path, const Codes& codes, const Observer& observer);

  [[nodiscard]] io::Path path() const { return file_.path(); }
  [[nodiscard]] io::Texts questions();
  [[nodiscard]] io::Texts columns();
  [[nodiscard]] io::Categories categories(const Json& request);

  /// A question that is new is asked from now on.
  Json describe(const Json& request);
  /// The answer has `before`, the first row's label until now. A request with `undoes` is not met,
  /// and its answer has `refused`, unless that label of the same `tab` stands.
  Json label(std::span<const Index> rows, const Json& request);
  /// Of the labels that are `gone`, `changed` or `foreign`: with `take`, they become these
  /// galaxies', and otherwise the file is right as it is.
  Json settle(const Json& request);
  /// Gives a label a digit key, or with `free` takes it away.
  Json key(const Json& request);

 private:
  /// Holds the file, turned to the request's question.
  [[nodiscard]] std::unique_lock<std::mutex> open(const Json& request);
  [[nodiscard]] Json as_json(const io::LabelFile::State& state);

  std::mutex mutex_;
  io::LabelFile file_;
  std::size_t galaxies_;
};

}  // namespace vqmorph
