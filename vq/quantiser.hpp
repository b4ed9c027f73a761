#pragma once

#include "nn/network.hpp"
#include "vq/config.hpp"

namespace vqmorph {

/// The layer between encoder and decoder, with the terms of the loss that belong to it.
class Quantiser {
 public:
  Quantiser(Arena& arena, const Parameters& parameters, const FeatureMap& latents);

  [[nodiscard]] const FeatureMap& output() const { return output_; }
  [[nodiscard]] View<Code> codes() const { return codes_; }
  [[nodiscard]] View<float> silhouette() const { return silhouette_; }
  /// The operation that finds it.
  [[nodiscard]] Silhouette scoring() const;

  void add_forward(Program& program) const;
  /// Gives the gradients of the latents and the codebook, and the batch's silhouette if the loss
  /// has a weight for it. The caller must join.
  void add_backward(Program& program, const Losses& losses, View<TrainState> state,
                    View<float> ema_counts) const;
  /// Says where its measurements are.
  void report_to(EndStep& end) const;

 private:
  Arena* arena_;
  View<float> codebook_;
  View<float> codebook_gradient_;
  FeatureMap latents_;
  FeatureMap output_;
  View<Code> codes_;
  View<float> errors_;
  View<std::int32_t> counts_;
  View<float> silhouette_;
};

}  // namespace vqmorph
