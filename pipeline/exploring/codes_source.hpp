#pragma once

#include <functional>
#include <memory>

#include "pipeline/codes.hpp"

namespace vqmorph {

/// Codes to go through a part at a time: a file of any size, or a table, which must outlive this.
class CodesSource {
 public:
  using Wanted = io::CodesReader::Wanted;

  /// A file, or a run's folder. Throws if it is damaged.
  explicit CodesSource(const io::Path& path);
  explicit CodesSource(const Codes& table);

  /// Its first row, with its path, its provenance and its images' files.
  [[nodiscard]] const Codes& first() const { return first_; }
  [[nodiscard]] std::vector<Range> parts() const;
  [[nodiscard]] io::CodesFile read(Range rows, Wanted wanted = Wanted::kUnrotated) const;
  /// These rows, in the order of the file.
  [[nodiscard]] io::CodesFile select(std::vector<Index> rows) const;

  /// Throws unless the other's codes can be compared with these.
  void require_same_model(const Codes& other) const;

 private:
  std::shared_ptr<const io::CodesReader> reader_;
  const Codes* table_ = nullptr;
  Codes first_;
};

}  // namespace vqmorph
