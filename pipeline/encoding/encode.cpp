// The calls of Model that encode.
#include "pipeline/encoding/codes_builder.hpp"
#include "pipeline/encoding/skipping.hpp"

namespace vqmorph {

std::shared_ptr<Engine> Model::open_engine(const Compute& compute, int turn) const {
  recipe().require_codes(path_);
  return Engine::open(recipe(), weights(), compute, turn);
}

std::shared_ptr<Engine> Model::borrow_engine(const Compute& compute,
                                             const Observer& observer) const {
  recipe().require_codes(path_);
  std::shared_ptr<Engine> engine = engines_->borrow(recipe(), weights(), compute);
  announce(engine->device, observer);
  return engine;
}

Codes Model::encode(const ImageSource& images, const EncodeOptions& options,
                    const Observer& observer) const {
  const ScopedThreads threads(options.compute.threads);
  const ImageSource source = images.with_options(reading_for(images.sources().options, observer));
  const std::shared_ptr<Engine> engine = borrow_engine(options.compute, observer);
  observer.report({"encoding"});
  Codes codes = CodesBuilder(*engine, *this, source, options).build(observer);
  require_galaxies(source, codes.ids, codes.skipped);
  codes.drop_unknown_positions();
  observer.warn_of(source.notes());
  observer.warn_of(source.take_findings());
  name_skipped(observer, codes.skipped);
  return codes;
}

Features Model::embed(const ImageSource& images, const Compute& compute,
                      const Observer& observer) const {
  const ScopedThreads threads(compute.threads);
  const ImageSource source = images.with_options(reading_for(images.sources().options, observer));
  const std::shared_ptr<Engine> engine = borrow_engine(compute, observer);
  observer.report({"embedding"});
  Features features;
  stream_galaxies(source, recipe(),
                  {.consume =
                       [&](const Galaxies& chunk) {
                         CodeMatrix unused;
                         encode_stamps(engine->encoder, chunk, {0, chunk.size()}, unused,
                                       {&features.values, nullptr, nullptr});
                         for (const Index row : chunk.skipped_at) {
                           features.skipped_at.push_back(std::ssize(features.ids) + row);
                         }
                         features.ids.insert(features.ids.end(), chunk.ids.begin(),
                                             chunk.ids.end());
                         features.skipped.insert(features.skipped.end(), chunk.skipped.begin(),
                                                 chunk.skipped.end());
                         observer.report({"embedding", std::ssize(features.ids)});
                       },
                   .batch = &engine->batch,
                   .stamps = Stamps::kResident});
  require_galaxies(source, features.ids, features.skipped);
  observer.warn_of(source.notes());
  observer.warn_of(source.take_findings());
  name_skipped(observer, features.skipped);
  return features;
}

}  // namespace vqmorph
