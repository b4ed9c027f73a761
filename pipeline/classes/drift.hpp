#pragma once

#include "pipeline/classes/classifier.hpp"

namespace vqmorph {

/// Watches galaxies being assigned, for signs that they are unlike those that made the classes.
class DriftCheck {
 public:
  explicit DriftCheck(const Classifier& classifier);

  /// Rows of the classifier's table.
  void add(const io::Table& assigned);
  /// Notes each sign that is too large to be chance.
  void warn(const Observer& observer) const;

 private:
  io::Integers before_;  ///< Each class's size.
  io::Integers now_;
  Index far_ = 0;
  Index untrusted_ = 0;
};

}  // namespace vqmorph
