#include "pipeline/report/gallery.hpp"

#include <map>
#include <unordered_set>

#include "base/parallel.hpp"
#include "io/results/json.hpp"
#include "report/thumbnail.hpp"

namespace vqmorph {
namespace {

using IdSet = std::unordered_set<std::string_view>;

/// Draws the batch, and empties it.
void draw_all(std::vector<io::Stamp>& batch, const ImageSource& reader, Gallery& gallery) {
  std::vector<Picture> pictures(batch.size());
  parallel_for(std::ssize(batch), [&](Index i) {
    try {
      io::Stamp& stamp = batch[i];
      const bool linear = (stamp.flags & kNotLinear) == 0 || !stamp.recipe.empty();
      pictures[i] =
          draw_thumbnail(observation_of(stamp, {}), linear, stamp.top_down, stamp.colours);
    } catch (const UnusableGalaxy&) {  // NOLINT(bugprone-empty-catch): it is counted as missing.
    }
  });
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!pictures[i].pixels.empty() &&
        !gallery.thumbnails.emplace(batch[i].id, std::move(pictures[i])).second) {
      reader.refuse_duplicate(batch[i].id);
    }
  }
  batch.clear();
}

}  // namespace

Gallery read_gallery(const ImageSource& reader, const io::CodesFile& galaxies, const io::Ids& all,
                     const io::Ids& stamps, const Observer& observer) {
  constexpr std::size_t kBatch = 32;
  const IdSet kept(stamps.begin(), stamps.end());
  std::unordered_map<std::string_view, std::size_t> wanted;
  for (std::size_t row = 0; row < galaxies.ids.size(); ++row) {
    wanted[galaxies.ids[row]] = row;
  }
  // Among single cutouts, a file that is named after a galaxy holds that one alone.
  const IdSet named =
      2 * reader.files().size() > all.size() ? IdSet(all.begin(), all.end()) : IdSet();
  Gallery gallery;
  std::vector<io::Stamp> batch;
  const auto consume = [&](io::Stamp stamp) {
    if (!stamp.fault.empty()) {
      return;
    }
    if (!galaxies.image_crcs.empty() &&
        image_crc(stamp) != galaxies.image_crcs[wanted.at(stamp.id)]) {
      ++gallery.others;
      return;
    }
    if (kept.contains(stamp.id)) {
      gallery.stamps[stamp.id] = stamp;
    }
    batch.push_back(std::move(stamp));
    if (batch.size() == kBatch) {
      draw_all(batch, reader, gallery);
      observer.report({"drawing", std::ssize(gallery.thumbnails)});
    }
  };
  observer.report({"drawing"});
  reader.read(
      {.consume = consume,
       .wanted = [&](const std::string& id) { return wanted.contains(id); },
       .worth_opening =
           [&](const std::string& stem) { return wanted.contains(stem) || !named.contains(stem); },
       .with_colours = true});
  draw_all(batch, reader, gallery);
  if (gallery.thumbnails.empty() && gallery.others > 0) {
    fail("the images are not those that were encoded");
  }
  return gallery;
}

ImageSource as_encoded(const ImageSource& images, const io::CodesFile& codes) {
  io::ReadOptions options = images.sources().options;
  const io::Json record = io::Json::parse(codes.provenance.options, nullptr, false);
  try {
    const io::ReadOptions then = io::read_options_from(record.at("reading"));
    options.usual_band = then.band.empty() ? then.usual_band : then.band;
    options.box = options.box > 0 || !options.radius_column.empty() ? options.box : then.box;
  } catch (const io::Json::exception&) {  // NOLINT(bugprone-empty-catch): the codes do not say.
  }
  ImageSource source = images.with_options(options);
  if (!source.is_unnamed() || codes.image_crcs.empty()) {
    return source;
  }
  std::multimap<std::int64_t, const std::string*> owners;
  for (std::size_t row = 0; row < codes.ids.size(); ++row) {
    owners.emplace(codes.image_crcs[row], &codes.ids[row]);
  }
  io::Ids ids;
  source.read({[&](const io::Stamp& stamp) {
    const auto owner = owners.extract(image_crc(stamp));
    ids.push_back(owner.empty() ? "" : *owner.mapped());
  }});
  return source.named(ids);
}

ImageSource images_of(const io::CodesFile& codes, const io::Sources& changes) {
  io::Sources sources = codes.sources;
  if (!changes.inputs.empty()) {
    sources.inputs = changes.inputs;
    sources.working_folder.clear();
  }
  if (changes.options != io::ReadOptions()) {
    sources.options = changes.options;
    sources.catalogue.clear();
  }
  sources.catalogue = changes.catalogue.empty() ? sources.catalogue : changes.catalogue;
  if (sources.inputs.empty()) {
    fail("the codes do not say where their images are");
  }
  return as_encoded(ImageSource(sources), codes);
}

std::vector<Picture> thumbnails_of(const ImageSource& images, const io::CodesFile& galaxies,
                                   const io::Ids& all) {
  Gallery gallery = read_gallery(images, galaxies, all, {}, {});
  std::vector<Picture> pictures;
  for (const std::string& id : galaxies.ids) {
    pictures.push_back(gallery.thumbnails[id]);
  }
  return pictures;
}

}  // namespace vqmorph
