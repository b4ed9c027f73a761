#include "io/stamp_reader.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "io/images/bands.hpp"
#include "io/images/detection.hpp"
#include "io/images/file_names.hpp"
#include "io/images/frames.hpp"
#include "io/images/input_files.hpp"
#include "io/images/parallel_reading.hpp"
#include "io/images/pictures.hpp"
#include "io/unicode.hpp"

namespace vqmorph::io {

namespace {

void require_valid(const ReadOptions& options) {
  require_in_range(options);
  if (options.box != 0 && !options.radius_column.empty()) {
    fail<InvalidOption>("`box` and `radius_column` each set the size; give one");
  }
  if (options.seeing > 0 && !options.seeing_column.empty()) {
    fail<InvalidOption>("`seeing` and `seeing_column` each give the PSF; give one");
  }
  if (const auto twice = find_duplicate(named_bands(options))) {
    fail<InvalidOption>("`band` names {} twice", *twice);
  }
}

}  // namespace

struct StampReader::Catalogued {
  Catalogue catalogue;
  Frames frames{};  ///< With none, the images are stamps already, and are looked up by id.
  std::unordered_map<std::string, const Catalogue::Entry*> by_id{};  ///< In composed Unicode.
};

StampReader::StampReader(Sources sources) : sources_(std::move(sources)) {
  Listing listing = list_image_files(sources_.inputs, sources_.working_folder);
  require_valid(sources_.options);
  notes_ = std::move(listing.notes);
  files_ = std::move(listing.files);
  const std::size_t listed = files_.size();  // A lone file may hold its own PSF.
  std::erase_if(files_, [&](const Path& file) {
    std::error_code absent;
    return std::ranges::any_of(std::array{&sources_.catalogue, &sources_.psf},
                               [&](const Path* other) {
                                 return file.filename() == other->filename() &&
                                        std::filesystem::equivalent(file, *other, absent) &&
                                        (other == &sources_.catalogue || listed > 1);
                               });
  });
  groups_ = std::make_shared<const std::vector<FileGroup>>(group_files(files_));
  if (!groups_->empty()) {
    auto previews = std::ranges::count_if(files_, is_picture_name);
    files_.clear();
    for (const FileGroup& group : *groups_) {
      files_.push_back(group.bands.front().path);
      previews -= std::ranges::count_if(group.bands, is_picture_name, &ImageFile::path);
    }
    if (previews > 0) {
      notes_.push_back(fmt::format(
          "{} pictures are named as previews or models of other images, and are not read",
          previews));
    }
  }
  if (sources_.options.detect && !sources_.catalogue.empty()) {
    fail<InvalidOption>("`detect` and `catalogue` each say where the galaxies are; give one");
  }
  if (sources_.options.detect || !sources_.catalogue.empty()) {
    read_catalogue_of_files();
  }
  *this = with_psf(sources_.psf);
}

void StampReader::read_catalogue_of_files() {
  const ReadOptions& options = sources_.options;
  const std::string name = sources_.catalogue;
  const auto made = std::make_shared<Catalogued>(
      Catalogued{options.detect ? Catalogue() : read_catalogue(name, options)});
  catalogued_ = made;
  const Catalogue& catalogue = made->catalogue;
  if (catalogue.has_positions || options.detect) {
    std::vector<ImageFile> frames;
    for (std::size_t i = 0; i < files_.size(); ++i) {
      std::ranges::copy(groups_->empty() ? std::vector{ImageFile{files_[i]}} : (*groups_)[i].bands,
                        std::back_inserter(frames));
    }
    made->frames = place_on_frames(frames, catalogue, options);
  }
  if (options.detect) {
    made->catalogue = detect_sources(made->frames, options);
  }
  if (cuts_out()) {
    return;
  }
  if (catalogue.box_radii == 0 && catalogue.kept.empty() && options.seeing_column.empty()) {
    const std::vector<Stamp>& files = made->frames.unusable;
    fail("{}: no input is a frame to cut its galaxies from{}", name,
         files.empty() ? "" : fmt::format(" ({}: {})", files[0].file, files[0].fault));
  }
  if (!catalogue.has_ids) {
    fail("{}: has no ids by which to find the stamps' rows; `id_column` names them", name);
  }
  if (catalogue.arcseconds > 0 && options.pixel_scale == 0) {
    fail("{}: its radii are angles; give `pixel_scale`, in arcseconds", name);
  }
  for (const Catalogue::Entry& entry : catalogue.entries) {
    made->by_id[composed(entry.id)] = &entry;
  }
}

StampReader StampReader::from_array(ImageArray array, const ReadOptions& options) {
  return from_arrays({std::move(array)}, options);
}

StampReader StampReader::from_arrays(std::vector<ImageArray> arrays, const ReadOptions& options) {
  require_valid(options);
  complete(arrays, options);
  StampReader reader;
  reader.sources_.options = options;
  reader.arrays_ = std::make_shared<const std::vector<ImageArray>>(std::move(arrays));
  return reader;
}

StampReader StampReader::with_options(const ReadOptions& options) const {
  StampReader other = *this;
  other.sources_.options = options;
  require_valid(options);
  ReadOptions same_band = options;
  same_band.usual_band = sources_.options.usual_band;
  if (catalogued_ && same_band != sources_.options) {
    other.read_catalogue_of_files();
  }
  return other;
}

StampReader StampReader::with_psf(const Path& psf) const {
  StampReader other = *this;
  if (psf.empty()) {
    return other;
  }
  if (sources_.options.seeing > 0 || !sources_.options.seeing_column.empty()) {
    fail<InvalidOption>("`psf` and `{}` each give the PSF; give one",
                        sources_.options.seeing > 0 ? "seeing" : "seeing_column");
  }
  other.sources_.psf = psf;
  other.psfs_ = std::make_shared<const PsfFile>(psf, sources_.options);
  if (cuts_out() || arrays_) {
    other.psfs_->require_count(arrays_ ? in_memory() : std::ssize(catalogued_->catalogue.entries));
  } else if (other.psfs_->needs_order() && files_.size() > 1) {
    fail("{}: its PSFs have no ids by which to match them to several files", psf.string());
  }
  return other;
}

std::vector<std::string> StampReader::take_findings() const {
  const Index count = whole_frames_->exchange(0);
  if (count == 0) {
    return {};
  }
  return {fmt::format(
      "{} large {} read for one galaxy at the centre; for all of a frame's galaxies, give "
      "`catalogue` with their positions, or `detect` to find them",
      count, count == 1 ? "image was" : "images were each")};
}

const Table& StampReader::kept() const {
  static const Table kNone;
  return catalogued_ ? catalogued_->catalogue.kept : kNone;
}

bool StampReader::is_unnamed() const {
  return arrays_ && std::ranges::all_of(*arrays_, &Ids::empty, &ImageArray::ids);
}

StampReader StampReader::named(const Ids& ids) const {
  if (!arrays_ || std::ssize(ids) != in_memory()) {
    fail("there are {} ids for {} images", ids.size(), in_memory());
  }
  Ids given = ids;
  std::erase(given, "");
  if (const auto duplicate = find_duplicate(given)) {
    fail("the id {} occurs twice", *duplicate);
  }
  std::vector<ImageArray> arrays = *arrays_;
  for (auto next = ids.begin(); ImageArray& array : arrays) {
    array.ids.assign(next, next + array.count);
    next += array.count;
  }
  StampReader other = *this;
  other.arrays_ = std::make_shared<const std::vector<ImageArray>>(std::move(arrays));
  return other;
}

std::vector<Path> StampReader::files_with(Index file) const {
  return groups_->empty() ? std::vector{files_[file]} : (*groups_)[file].all_files();
}

Index StampReader::bands() const {
  return arrays_ ? arrays_->front().bands : std::ssize(named_bands(sources_.options));
}

std::vector<Path> StampReader::all_files() const {
  std::vector<Path> all = files_;
  for (const FileGroup& group : *groups_) {
    std::ranges::move(group.all_files(), std::back_inserter(all));
  }
  for (const Path& input : sources_.inputs) {
    all.push_back(is_marked_as_list(input) ? Path(input.string().substr(1)) : input);
  }
  all.insert(all.end(), {sources_.catalogue, sources_.psf});
  return all;
}

bool StampReader::cuts_out() const { return catalogued_ && !catalogued_->frames.frames.empty(); }

Index StampReader::expected() const {
  if (arrays_) {
    return 1;
  }
  if (!cuts_out()) {
    return std::ssize(files_);
  }
  Index rows = 0;
  for (Index last = -1; const Placement& place : catalogued_->frames.placements) {
    rows += std::exchange(last, place.row) != place.row ? 1 : 0;
  }
  return rows;
}

void StampReader::put_in_box(Stamp& stamp) const {
  Index side = sources_.options.box;
  if (!stamp.fault.empty()) {
    return;
  }
  if (catalogued_ && (stamp.prepared_by.empty() || !catalogued_->catalogue.kept.empty())) {
    stamp.fault = fault_of([&] {
      const auto found = catalogued_->by_id.find(composed(stamp.id));
      if (found == catalogued_->by_id.end()) {
        bad_file("", "{} has no row with its id", sources_.catalogue.string());
      }
      stamp.position =
          found->second->position().known() ? found->second->position() : stamp.position;
      const Catalogue& catalogue = catalogued_->catalogue;
      stamp.catalogue_row = found->second - catalogue.entries.data();
      side = catalogue.box_radii > 0
                 ? catalogue.box_of(*found->second, sources_.options.pixel_scale)
                 : side;
    });
  }
  if (side == 0 || !stamp.prepared_by.empty()) {
    return;
  }
  stamp.imaging.crop((stamp.image.height - side) / 2, (stamp.image.width - side) / 2, side, side);
  for_each_band(stamp, [&](Image& band) { band = crop_centre(std::move(band), side, side); });
  stamp.boxed = true;
}

/// What the user says comes before what the file does.
void StampReader::complete_imaging(Stamp& stamp) const {
  const ReadOptions& options = sources_.options;
  Calibration& calibration = stamp.calibration;
  Width told{options.seeing};
  if (catalogued_ && !options.seeing_column.empty()) {
    const Catalogue& catalogue = catalogued_->catalogue;
    const double unit = catalogue.seeing_arcseconds;
    told = {catalogue.entries[stamp.catalogue_row].seeing * (unit > 0 ? unit : 1), unit > 0};
  }
  if (told.value > 0) {
    calibration.seeing = told;
    stamp.imaging.psf.reset();
  }
  calibration.pixel_scale = options.pixel_scale > 0 ? options.pixel_scale : calibration.pixel_scale;
  if (options.zero_point != 0 || (stamp.flags & kNotLinear) != 0) {
    calibration.zero_point = (stamp.flags & kNotLinear) != 0 ? NAN : options.zero_point;
    calibration.per_area = false;
  }
  apply(calibration, stamp.imaging);
  if (told.value > 0 && told.arcseconds && std::isnan(stamp.imaging.pixel_scale)) {
    fail("{}: its seeing is an angle; give `pixel_scale`, in arcseconds",
         sources_.catalogue.string());
  }
  if (psfs_) {
    stamp.fault = fault_of([&] { stamp.imaging.psf = psfs_->of(stamp); });
  }
}

void StampReader::read(StampSink sink, StampShard shard) const {
  sink.rows = shard.rows;
  sink.with_stars = sink.with_stars && !psfs_ && sources_.options.seeing == 0 &&
                    sources_.options.seeing_column.empty();
  if (psfs_ && psfs_->needs_order() && !arrays_) {
    sink.expect = [this, expect = std::move(sink.expect)](Index count) {
      psfs_->require_count(count);
      expect(count);
    };
  }
  sink.consume = [this, consume = std::move(sink.consume)](Stamp stamp) {
    if (stamp.id.empty() && stamp.fault.empty()) {
      stamp.fault = "its id is empty";
    }
    if ((stamp.flags & kNotLinear) != 0 || sources_.options.stretched || !stamp.recipe.empty() ||
        is_in_255ths(stamp.image)) {
      stamp.flags |= kNotLinear;
      if (stamp.recipe.empty()) {
        make_positive(stamp);
      }
    }
    stamp.wcs.reset();
    rescale_extremes(stamp);
    if (!cuts_out()) {
      put_in_box(stamp);
    }
    if (stamp.fault.empty()) {
      complete_imaging(stamp);
      *whole_frames_ += stamp.of_frame && !stamp.boxed && !catalogued_ ? 1 : 0;
    }
    consume(std::move(stamp));
  };
  if (arrays_) {
    read_array_stamps(*arrays_, sources_.options, sink);
    return;
  }
  if (cuts_out()) {
    read_cutouts(catalogued_->frames, sources_.catalogue, catalogued_->catalogue, sources_.options,
                 sink);
    return;
  }
  const Range files = shard.files.within(std::ssize(files_));
  const bool strict = require_bands(*groups_, sources_.options);
  read_in_order(
      files, sink,
      [&](Index file, const StampSink& to) {
        if (!groups_->empty()) {
          read_group_stamps((*groups_)[file], sources_.options, strict, to);
        } else if (to.worth_opening(stem_of(files_[file]))) {
          read_file_stamps(
              {files_[file], sources_.options.band.empty() ? "" : band_at_end(files_[file])},
              sources_.options, to);
        }
      },
      [&](Index file) { return files_[file]; });
}

std::vector<StampShard> StampReader::divide() const {
  if (arrays_) {
    return divide_rows(count_images(*arrays_));
  }
  return cuts_out() ? divide_rows(std::ssize(catalogued_->catalogue.entries))
                    : divide_files(files_, sources_.options);
}

void StampReader::refuse_duplicate(const std::string& id) const {
  std::vector<std::string> holders;
  for (Index file = 0; file < std::ssize(files_) && !cuts_out(); ++file) {
    const auto note = [&](const std::string& other) {
      if (other == id) {
        holders.push_back(files_[file].string());
      }
      return false;
    };
    read({.consume = {}, .wanted = note}, {{file, file + 1}, {}});
    if (holders.size() > 1) {
      const std::string first = holders[0] == holders[1] ? "" : holders[0] + " and ";
      fail("{}{}: the id {} occurs twice", first, holders[1], id);
    }
  }
  fail("the id {} occurs twice in the input", id);
}

}  // namespace vqmorph::io
