#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "io/images/file_groups.hpp"
#include "io/images/image_array.hpp"
#include "io/images/psf_file.hpp"
#include "io/images/stamp_shards.hpp"
#include "io/images/stamps.hpp"

namespace vqmorph::io {

/// All the galaxies of an input: files, or an array. Folders and the catalogue are read once, when
/// it is made.
class StampReader {
 public:
  explicit StampReader(Sources sources);
  /// Of the options, those of files and of catalogues do not apply.
  static StampReader from_array(ImageArray array, const ReadOptions& options = {});
  /// The same for arrays whose images differ in size. Those that hold files take more options.
  static StampReader from_arrays(std::vector<ImageArray> arrays, const ReadOptions& options = {});

  /// The same galaxies, read in another way.
  [[nodiscard]] StampReader with_options(const ReadOptions& options) const;

  /// The same galaxies, with the PSFs of this file or folder.
  [[nodiscard]] StampReader with_psf(const Path& psf) const;

  /// Whether they are in memory, and were given no ids.
  [[nodiscard]] bool is_unnamed() const;
  /// The same images in memory, with an id for each. One with an empty id cannot be used.
  [[nodiscard]] StampReader named(const Ids& ids) const;

  [[nodiscard]] const Sources& sources() const { return sources_; }
  /// Those that shards count. Where a galaxy has several, this is the first.
  [[nodiscard]] const std::vector<Path>& files() const { return files_; }
  /// All that go with one of those: its other bands, its weights and its masks.
  [[nodiscard]] std::vector<Path> files_with(Index file) const;
  /// For the user, of files that were passed over.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// The same of what reading has found, since the last call.
  [[nodiscard]] std::vector<std::string> take_findings() const;
  /// The catalogue's columns that are to go into the results.
  [[nodiscard]] const Table& kept() const;
  /// That each galaxy is read in.
  [[nodiscard]] Index bands() const;
  /// The images, lists and catalogue: what an output must not replace.
  [[nodiscard]] std::vector<Path> all_files() const;
  /// Whether the galaxies are a catalogue's rows, cut out of frames.
  [[nodiscard]] bool cuts_out() const;
  /// How many galaxies its arrays hold; 0 if it is of files.
  [[nodiscard]] Index in_memory() const { return arrays_ ? count_images(*arrays_) : 0; }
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

  void read_catalogue_of_files();
  void put_in_box(Stamp& stamp) const;
  void complete_imaging(Stamp& stamp) const;

  Sources sources_;
  std::vector<Path> files_;
  std::vector<std::string> notes_;
  /// One for each of the files, or none if they all stand alone.
  std::shared_ptr<const std::vector<FileGroup>> groups_ =
      std::make_shared<std::vector<FileGroup>>();
  std::shared_ptr<const std::vector<ImageArray>> arrays_;
  std::shared_ptr<const Catalogued> catalogued_;
  std::shared_ptr<const PsfFile> psfs_;
  std::shared_ptr<std::atomic<Index>> whole_frames_ = std::make_shared<std::atomic<Index>>();
};

}  // namespace vqmorph::io
