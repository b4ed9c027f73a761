#include "io/stamp_reader.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "io/images/frames.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {

namespace {

void require_valid(const ReadOptions& options) {
  if (options.box != 0 && (options.box < kMinBox || options.box > kMaxBox)) {
    fail<InvalidOption>("`box` is {}, and must be from {} to {}", options.box, kMinBox, kMaxBox);
  }
}

}  // namespace

struct StampReader::Catalogued {
  Catalogue catalogue;
  Frames frames{};  ///< With none, the images are stamps already, and are looked up by id.
  std::unordered_map<std::string_view, const Catalogue::Entry*> by_id{};
};

StampReader::StampReader(Sources sources)
    : sources_(std::move(sources)),
      files_(list_image_files(sources_.inputs, sources_.working_folder)) {
  require_valid(sources_.options);
  if (sources_.catalogue.empty()) {
    return;
  }
  const ReadOptions& options = sources_.options;
  const std::string name = sources_.catalogue;
  std::erase_if(files_, [&](const Path& file) {
    std::error_code absent;
    return file.filename() == sources_.catalogue.filename() &&
           std::filesystem::equivalent(file, sources_.catalogue, absent);
  });
  const auto made = std::make_shared<Catalogued>(Catalogued{read_catalogue(name, options)});
  catalogued_ = made;
  const Catalogue& catalogue = made->catalogue;
  if (catalogue.has_positions) {
    made->frames = place_on_frames(files_, catalogue, options);
  }
  if (cuts_out()) {
    return;
  }
  if (catalogue.box_radii == 0) {
    const std::vector<Stamp>& files = made->frames.unusable;
    fail("{}: no input is a frame to cut its galaxies from{}", name,
         files.empty() ? "" : fmt::format(" ({}: {})", files[0].file, files[0].fault));
  }
  if (!catalogue.has_ids) {
    fail("{}: has no ids by which to find the stamps' radii; `id_column` names them", name);
  }
  if (catalogue.arcseconds > 0 && options.pixel_scale == 0) {
    fail("{}: its radii are angles; give `pixel_scale`, in arcseconds", name);
  }
  for (const Catalogue::Entry& entry : catalogue.entries) {
    made->by_id[entry.id] = &entry;
  }
}

StampReader StampReader::from_array(ImageArray array, const ReadOptions& options) {
  require_consistent(array);
  require_valid(options);
  StampReader reader;
  reader.sources_.options = options;
  reader.array_ = std::make_shared<const ImageArray>(std::move(array));
  return reader;
}

StampReader StampReader::with_options(const ReadOptions& options) const {
  StampReader other = *this;
  other.sources_.options = options;
  // Only a catalogue's rows are placed by the options.
  return catalogued_ && options != sources_.options ? StampReader(other.sources_) : other;
}

std::vector<Path> StampReader::all_files() const {
  std::vector<Path> all = files_;
  for (const Path& input : sources_.inputs) {
    all.push_back(is_marked_as_list(input) ? Path(input.string().substr(1)) : input);
  }
  all.push_back(sources_.catalogue);
  return all;
}

bool StampReader::cuts_out() const { return catalogued_ && !catalogued_->frames.frames.empty(); }

Index StampReader::expected() const {
  if (array_) {
    return 1;
  }
  return cuts_out() ? std::ranges::count_if(catalogued_->frames.placements,
                                            [](const Placement& place) { return place.frame >= 0; })
                    : std::ssize(files_);
}

void StampReader::put_in_box(Stamp& stamp) const {
  Index side = sources_.options.box;
  if (!stamp.fault.empty() || !stamp.prepared_by.empty() || (side == 0 && !catalogued_)) {
    return;
  }
  if (catalogued_) {
    stamp.fault = fault_of([&] {
      const auto found = catalogued_->by_id.find(stamp.id);
      if (found == catalogued_->by_id.end()) {
        bad_file("", "{} has no row with its id", sources_.catalogue.string());
      }
      side = catalogued_->catalogue.box_of(*found->second, sources_.options.pixel_scale);
    });
  }
  stamp.image = crop_centre(std::move(stamp.image), side, side);
  for (Image& band : stamp.other_bands) {
    band = crop_centre(std::move(band), side, side);
  }
  stamp.boxed = true;
}

void StampReader::read(StampSink sink, StampShard shard) const {
  sink.rows = shard.rows;
  sink.consume = [this, consume = std::move(sink.consume)](Stamp stamp) {
    if (stamp.id.empty() && stamp.fault.empty()) {
      stamp.fault = "its id is empty";
    }
    stamp.flags |= sources_.options.stretched || !stamp.recipe.empty() ? kNotLinear : 0;
    if (!cuts_out()) {
      put_in_box(stamp);
    }
    consume(std::move(stamp));
  };
  if (array_) {
    read_array_stamps(*array_, sources_.options, sink);
    return;
  }
  if (cuts_out()) {
    read_cutouts(catalogued_->frames, sources_.catalogue, catalogued_->catalogue, sources_.options,
                 sink);
    return;
  }
  const Range files = shard.files.within(std::ssize(files_));
  for (Index file = files.first; file < files.last; ++file) {
    if (sink.worth_opening(stem_of(files_[file]))) {
      read_file_stamps(files_[file], sources_.options, sink);
    }
  }
}

std::vector<StampShard> StampReader::divide() const {
  if (array_) {
    return divide_rows(array_->count);
  }
  return cuts_out() ? divide_rows(std::ssize(catalogued_->catalogue.entries))
                    : divide_files(files_, sources_.options);
}

void StampReader::refuse_duplicate(const std::string& id) const {
  std::vector<std::string> holders;
  for (const Path& file : files_) {
    const auto note = [&](const std::string& other) {
      if (other == id) {
        holders.push_back(file.string());
      }
      return false;
    };
    read_file_stamps(file, sources_.options, {.consume = {}, .wanted = note});
    if (holders.size() > 1) {
      const std::string first = holders[0] == holders[1] ? "" : holders[0] + " and ";
      fail("{}{}: the id {} occurs twice", first, holders[1], id);
    }
  }
  fail("the id {} occurs twice in the input", id);
}

}  // namespace vqmorph::io
