#pragma once

#include <vector>

#include "kernels/operations.hpp"

namespace vqmorph::cpu {

/// Applies an epilogue to results that are still in the cache, and stores them.
class EpilogueWriter {
 public:
  EpilogueWriter(const Epilogue& epilogue, Tensor output);

  /// Elements that are finished together: a whole number of pixels.
  [[nodiscard]] Index run() const { return std::ssize(bias_); }

  /// Before each pass over the output, since the bias may have changed.
  void read_bias();
  /// `values`, which it changes, are the output's from `first`, where a pixel starts.
  void operator()(float* values, Index first, Index count) const;

 private:
  Epilogue epilogue_;
  Tensor output_;
  std::vector<float> bias_;  ///< Repeated, which keeps the vectors full even for one channel.
};

}  // namespace vqmorph::cpu
