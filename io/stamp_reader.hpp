#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/images/image_array.hpp"
#include "io/images/stamp_shards.hpp"
#include "io/images/stamps.hpp"

namespace vqmorph::io {

/// All the galaxies of an input: files, or an array. Folders and the catalogue are read once, when
/// it is made.
class StampReader {
 public:
  explicit StampReader(Sources sources);
  /// Of the options, only `box` and `stretched` apply.
  static StampReader from_array(ImageArray array, const ReadOptions& options = {});

  /// The same galaxies, read in another way.
  [[nodiscard]] StampReader with_options(const ReadOptions& options) const;

  [[nodiscard]] const Sources& sources() const { return sources_; }
  [[nodiscard]] const std::vector<Path>& files() const { return files_; }
  /// The images, lists and catalogue: what an output must not replace.
  [[nodiscard]] std::vector<Path> all_files() const;
  /// Whether the galaxies are a catalogue's rows, cut out of frames.
  [[nodiscard]] bool cuts_out() const;
  /// One a file, until a file says otherwise.
  [[nodiscard]] Index expected() const;

  /// Streams the galaxies in order. `sink.rows` is the shard's to set.
  void read(StampSink sink, StampShard shard = {}) const;

  [[nodiscard]] std::vector<StampShard> divide() const;

  /// Throws the error for an id that occurs twice, after looking for the files that hold it.
  [[noreturn]] void refuse_duplicate(const std::string& id) const;

 private:
  struct Catalogued;

  StampReader() = default;

  void put_in_box(Stamp& stamp) const;

  Sources sources_;
  std::vector<Path> files_;
  std::shared_ptr<const ImageArray> array_;
  std::shared_ptr<const Catalogued> catalogued_;
};

}  // namespace vqmorph::io
