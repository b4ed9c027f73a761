#include "pipeline/exploring/similar_gallery.hpp"

#include "io/formats/png.hpp"
#include "io/text.hpp"
#include "pipeline/report/gallery.hpp"
#include "report/gallery_page.hpp"
#include "report/montage.hpp"

namespace vqmorph {

void write_similar_gallery(const io::Path& path, const Similar& found,
                           const SimilarOptions& options, const GalleryImages& images) {
  constexpr Index kMaxShown = 200;
  const auto add = [&](Strip& strip, const io::CodesFile& galaxies, const ImageSource* source) {
    const io::CodesFile shown = galaxies.slice({0, kMaxShown});
    const auto* types = io::find_cells<io::Texts>(shown.measurements, "type");
    std::vector<Picture> pictures = source == nullptr || shown.ids.empty()
                                        ? std::vector<Picture>(shown.ids.size())
                                        : thumbnails_of(*source, shown, {});
    for (std::size_t row = 0; row < shown.ids.size(); ++row) {
      strip.tiles.push_back(
          {std::move(pictures[row]), shown.ids[row], types == nullptr ? "" : (*types)[row]});
    }
  };
  std::array strips{Strip{"Examples"}, Strip{"The most similar galaxies, best first"}};
  add(strips[0], found.examples, images.examples);
  add(strips[0], options.more_examples, images.more_examples);
  add(strips[1], found.matches, images.matches);
  const auto is_blank = [](const Strip::Tile& tile) { return tile.picture.pixels.empty(); };
  if (!found.matches.ids.empty() && std::ranges::all_of(strips[1].tiles, is_blank)) {
    fail("the images of these galaxies were not found as they were encoded; `images` gives them");
  }
  if (io::lower(path.extension()) != ".png") {
    io::write_file(path, gallery_page(strips));
    return;
  }
  Tiles tiles;
  for (const Strip& strip : strips) {
    tiles.resize(round_up(std::ssize(tiles), kMontageColumns));
    for (const Strip::Tile& tile : strip.tiles) {
      tiles.push_back(is_blank(tile) ? nullptr : &tile.picture);
    }
  }
  io::write_png(path, draw_montage(tiles));
}

}  // namespace vqmorph
