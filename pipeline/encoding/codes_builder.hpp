#pragma once

#include "pipeline/encoding/engine.hpp"
#include "pipeline/model.hpp"

namespace vqmorph {

/// How codes from this model, these images and this back end are made.
io::Provenance provenance_of_codes(const Backend& backend, const Model& model,
                                   const ImageSource& images, const EncodeOptions& options);

/// Appends the codes of some of the galaxies, whose stamps may be on the host or resident.
void encode_stamps(Encoder& encoder, const Galaxies& galaxies, Range rows, CodeMatrix& codes,
                   Encoder::Wanted wanted);

/// Makes the rows of a codes file: each galaxy's code, flags, structure and, from a taught
/// model, its type, and perhaps a rotated copy's code. All that it is given must outlive it.
class CodesBuilder {
 public:
  CodesBuilder(Engine& engine, const Model& model, const ImageSource& images,
               const EncodeOptions& options);

  /// Of all the images, which it reads.
  Codes build(const Observer& observer);
  /// Of each shard in turn, with no record of the images' files. They are read as one stream, so a
  /// batch is full however small they are.
  void build(std::vector<io::StampShard> shards, const std::function<void(Codes)>& finished,
             const Observer& observer = {});
  /// Of galaxies that were prepared with `extras_for_codes`.
  Codes build(const Galaxies& galaxies, const Observer& observer);

 private:
  /// What the network says of some galaxies.
  struct Encoded {
    CodeMatrix codes;
    CodeMatrix rotated;
    std::vector<Prediction> predictions;
    std::vector<Prediction> rotated_predictions;
  };

  /// `done` counts the galaxies, for the observer.
  Encoded encode(const Galaxies& galaxies, Index& done, const Observer& observer);
  void append(const Galaxies& galaxies, const Encoded& encoded, Galaxies::Place from,
              Galaxies::Place to, Codes& codes) const;
  [[nodiscard]] Codes with_sources(Codes codes) const;

  Engine* engine_;
  const Model* model_;
  const ImageSource* images_;
  Extras extras_;
  Codes empty_;
};

}  // namespace vqmorph
