#include "measure/structure.hpp"

namespace vqmorph {

std::vector<Structure> measure_structures(GalaxyBatch& batch, std::span<const MeasureJob> jobs) {
  std::vector<GalaxyBatch::Entry> entries;
  for (const auto& [image, options, slot] : jobs) {
    entries.push_back({image,
                       options.sky_removed,
                       {},
                       options.sky.value_or(Sky{0, NAN}),
                       options.seeing / options.scale,
                       slot});
  }
  std::vector<Structure> structures;
  for (Structure s : batch.measure(entries)) {
    const double scale = jobs[structures.size()].options.scale;
    s.petrosian_radius *= scale;
    s.half_light_radius *= scale;
    s.flux *= scale * scale;
    for (const Quantity& quantity : kQuantities) {
      if (!std::isfinite(s.*quantity.value)) {
        s.*quantity.value = NAN;
        s.reliable = false;
      }
    }
    structures.push_back(s);
  }
  return structures;
}

Structure measure_structure(const Image& image, const MeasureOptions& options) {
  valid_box(image);
  thread_local GalaxyBatch batch;
  return measure_structures(batch, std::array{MeasureJob{&image, options}}).front();
}

}  // namespace vqmorph
