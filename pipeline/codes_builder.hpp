#pragma once

#include "pipeline/model.hpp"
#include "vq/encoder.hpp"

namespace vqmorph {

/// What the rows of a codes file need of each galaxy, beside its stamp. With no seed there are no
/// rotated copies.
Extras extras_for_codes(std::optional<std::uint64_t> seed, Measuring measuring);

/// How codes from this model, these images and this back end are made.
io::Provenance provenance_of_codes(const Backend& backend, const Model& model,
                                   const ImageSource& images, const EncodeOptions& options);

/// Makes the rows of a codes file: each galaxy's code, flags, structure and, from a taught
/// model, its type, and perhaps a rotated copy's code. The model and the images must outlive it.
class CodesBuilder {
 public:
  CodesBuilder(Backend& backend, const Model& model, const ImageSource& images,
               const EncodeOptions& options);

  /// Of some of the images, which it reads.
  Codes build(io::StampShard shard, const Observer& observer = {});
  /// Of galaxies that were prepared with `extras_for_codes`.
  Codes build(const Galaxies& galaxies, const Observer& observer);

 private:
  void append(const Galaxies& galaxies, Codes& codes, const Observer& observer);

  Backend* backend_;
  const Model* model_;
  const ImageSource* images_;
  Encoder encoder_;
  Extras extras_;
  Codes empty_;
};

}  // namespace vqmorph
