#include "pipeline/measuring.hpp"

#include "pipeline/compute.hpp"
#include "pipeline/encoding/skipping.hpp"

namespace vqmorph {

io::Table structure_columns(std::span<const Structure> structures, bool bulge_disc) {
  io::Table table;
  const auto add = [&](const Quantity& quantity) {
    table.push_back(io::column_of<io::Reals>(quantity.name, structures, quantity.value));
  };
  std::ranges::for_each(kQuantities, add);
  if (bulge_disc) {
    std::ranges::for_each(kBulgeQuantities, add);
  }
  std::ranges::for_each(kCalibrated, add);
  std::ranges::for_each(kPlacings, add);
  return table;
}

io::Table measure_galaxies(const ImageSource& images, bool bulge_disc, int threads,
                           const Observer& observer) {
  const ScopedThreads scoped(threads);
  const Extras extras = extras_for_codes({}, {.bulge_disc = bulge_disc});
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
  observer.warn_of(images.take_findings());
  name_skipped(observer, all.skipped);
  const bool placed = std::ranges::any_of(
      all.origins, [](const Origin& origin) { return origin.position.known(); });
  io::Table table{io::id_column(all.ids), {"flags", all.flags}};
  for (const io::Table& more :
       {structure_columns(all.structures, bulge_disc), kept_columns(images, all.origins),
        placed ? position_columns(all.origins) : io::Table()}) {
    table.insert(table.end(), more.begin(), more.end());
  }
  return table;
}

std::vector<Fitted> fit_galaxies(const ImageSource& images, const io::Ids& ids) {
  std::vector<Fitted> all(ids.size());
  const auto keep = [&](const Galaxies& chunk) {
    for (const io::Skipped& skipped : chunk.skipped) {
      fail("the galaxy {} cannot be measured: {}", skipped.id, skipped.reason);
    }
    for (const Fitted& fitted : chunk.fitted) {
      all[std::ranges::find(ids, fitted.id) - ids.begin()] = fitted;
    }
  };
  if (const auto twice = io::find_duplicate(ids)) {
    fail("the id {} occurs twice", *twice);
  }
  stream_galaxies(images, with_bands_of(images, default_recipe()),
                  {.consume = keep,
                   .extras = [] { return Extras{.measuring = {}, .fitted = true}; },
                   .wanted = [&](const std::string& id) { return std::ranges::count(ids, id) > 0; },
                   .stamps = Stamps::kNone});
  if (const auto lost = std::ranges::find(all, "", &Fitted::id); lost != all.end()) {
    fail("no galaxy that can be measured has the id {}", ids[lost - all.begin()]);
  }
  return all;
}

}  // namespace vqmorph
