#pragma once

#include <map>
#include <string>

#include "base/named_array.hpp"
#include "kernels/tensor.hpp"
#include "tests/conformance/reference.hpp"

namespace vqmorph::test::reference {

/// The networks, written out layer by layer in double precision.
class Model {
 public:
  /// With a 16-bit `storage`, the weights and each layer's output are rounded to its precision.
  Model(const Weights& weights, Index batch, Dtype storage = Dtype::kF32);

  [[nodiscard]] Numbers encode(const Numbers& images) const;
  [[nodiscard]] Numbers decode(const Numbers& quantised) const;
  /// The convolutional autoencoder, from images to logits.
  [[nodiscard]] Numbers cae(const Numbers& images) const;
  /// The contrastive model's three parts. The first starts from the views.
  [[nodiscard]] Numbers embed(const Numbers& views) const;
  [[nodiscard]] Numbers redraw(const Numbers& quantised) const;
  [[nodiscard]] Numbers head(const Numbers& quantised) const;

  std::map<std::string, Numbers> values;

 private:
  [[nodiscard]] Numbers stored(Numbers numbers) const;
  [[nodiscard]] Numbers down(const std::string& layer, const Numbers& input, Index stride,
                             bool relu) const;
  [[nodiscard]] Numbers up(const std::string& layer, const Numbers& input, Index stride,
                           bool relu) const;
  [[nodiscard]] Numbers residual_stack(const std::string& half, Numbers h) const;
  [[nodiscard]] Index side_of(const Numbers& map, Index channels) const;

  std::map<std::string, std::vector<Index>> shapes_;
  Index batch_;
  Dtype storage_;
};

}  // namespace vqmorph::test::reference
