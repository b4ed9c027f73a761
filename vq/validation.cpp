#include "vq/validation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace vqmorph {

CodeUse code_use(std::span<const Code> codes) {
  std::vector<Index> counts(kMaxCodebook);
  for (const Code code : codes) {
    ++counts.at(code);
  }
  CodeUse result;
  double entropy = 0;
  for (const Index count : counts) {
    if (count > 0) {
      const double share = static_cast<double>(count) / static_cast<double>(codes.size());
      entropy -= share * std::log(share);
      ++result.used;
    }
  }
  result.perplexity = std::exp(entropy);
  return result;
}

Validation validate(Autoencoder& model, std::span<const float> stamps,
                    std::span<const std::int32_t> rows) {
  Backend& backend = model.arena.backend();
  const Index batch = model.image_errors.size;
  const Index pixels = model.images.size / batch;
  std::vector<float> images(model.images.size);
  std::vector<Code> codes;
  double total = 0;
  for (Index first = 0; first < std::ssize(rows); first += batch) {
    const Index count = std::min(batch, std::ssize(rows) - first);
    // The last batch is filled from the start: a model may take the batch's mean.
    for (Index i = 0; i < batch; ++i) {
      std::ranges::copy(stamps.subspan(rows[(first + i) % std::ssize(rows)] * pixels, pixels),
                        images.begin() + i * pixels);
    }
    backend.upload(model.images, images);
    model.encode();
    model.decode();
    for (const float error : backend.download(model.image_errors.slice(0, count))) {
      total += error;
    }
    const auto found = backend.download(model.codes.slice(0, model.codes.size / batch * count));
    codes.insert(codes.end(), found.begin(), found.end());
  }
  return {total / static_cast<double>(std::ssize(rows) * pixels), code_use(codes)};
}

}  // namespace vqmorph
