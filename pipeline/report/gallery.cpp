#include "pipeline/report/gallery.hpp"

#include <unordered_set>

#include "base/parallel.hpp"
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

Gallery read_gallery(const ImageSource& reader, const io::Ids& all, const io::Ids& thumbnails,
                     const io::Ids& stamps, const Observer& observer) {
  constexpr std::size_t kBatch = 32;
  const IdSet kept(stamps.begin(), stamps.end());
  IdSet wanted(thumbnails.begin(), thumbnails.end());
  wanted.insert(kept.begin(), kept.end());
  // Among single cutouts, a file that is named after a galaxy holds that one alone.
  const IdSet named =
      2 * reader.files().size() > all.size() ? IdSet(all.begin(), all.end()) : IdSet();
  Gallery gallery;
  std::vector<io::Stamp> batch;
  const auto consume = [&](io::Stamp stamp) {
    if (!stamp.fault.empty()) {
      return;
    }
    if (kept.contains(stamp.id)) {
      gallery.stamps[stamp.id] = stamp;
    }
    gallery.crcs[stamp.id] = image_crc(stamp);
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
  return gallery;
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
  return ImageSource(sources);
}

std::vector<Picture> thumbnails_of(const ImageSource& images, const io::CodesFile& galaxies,
                                   const io::Ids& all, bool as_encoded) {
  Gallery gallery = read_gallery(images, all, galaxies.ids, {}, {});
  std::vector<Picture> pictures;
  for (const std::string& id : galaxies.ids) {
    const bool changed = as_encoded && !galaxies.image_crcs.empty() &&
                         gallery.crcs[id] != galaxies.image_crcs[pictures.size()];
    pictures.push_back(changed ? Picture() : gallery.thumbnails[id]);
  }
  return pictures;
}

}  // namespace vqmorph
