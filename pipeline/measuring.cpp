#include "pipeline/measuring.hpp"

#include "pipeline/compute.hpp"
#include "pipeline/encoding/skipping.hpp"

namespace vqmorph {

io::Table structure_columns(std::span<const Structure> structures) {
  io::Table table;
  for (const Quantity& quantity : kQuantities) {
    table.push_back(io::column_of<io::Reals>(quantity.name, structures, quantity.value));
  }
  return table;
}

io::Table measure_galaxies(const ImageSource& images, double seeing, int threads,
                           const Observer& observer) {
  const ScopedThreads scoped(threads);
  const Extras extras = extras_for_codes({}, {.seeing = seeing});
  Galaxies all;
  const auto keep = [&](const Galaxies& chunk) {
    const auto append = [&](auto member) {
      std::ranges::copy(chunk.*member, std::back_inserter(all.*member));
    };
    append(&Galaxies::ids);
    append(&Galaxies::flags);
    append(&Galaxies::skipped);
    append(&Galaxies::structures);
    append(&Galaxies::origins);
    observer.report({"measuring", all.size()});
  };
  observer.report({"measuring"});
  stream_galaxies(images, with_bands_of(images, default_recipe()),
                  {.consume = keep, .extras = [&] { return extras; }, .stamps = Stamps::kNone});
  require_galaxies(images, all.ids, all.skipped);
  observer.warn_of(images.notes());
  name_skipped(observer, all.skipped);
  const bool placed = std::ranges::any_of(
      all.origins, [](const Origin& origin) { return origin.position.known(); });
  return io::side_by_side(io::side_by_side({io::id_column(all.ids), {"flags", all.flags}},
                                           structure_columns(all.structures)),
                          placed ? position_columns(all.origins) : io::Table());
}

}  // namespace vqmorph
