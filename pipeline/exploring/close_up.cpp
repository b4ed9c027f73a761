#include "pipeline/exploring/close_up.hpp"

#include "kernels/cpu/galaxies.hpp"
#include "measure/psf.hpp"
#include "pipeline/encoding/galaxies.hpp"
#include "prep/missing.hpp"

namespace vqmorph {
namespace {

constexpr Index kLargestView = 1024;

/// `left` and `top` are in the pixels of the whole image, and `scale` of those are one of its own.
io::Json place_of(const Image& image, std::size_t planes, Index left, Index top, double scale) {
  return {{"width", image.width}, {"height", image.height}, {"planes", planes}, {"left", left},
          {"top", top},           {"scale", scale}};
}

/// The steps along the columns and the rows that lead north, and east.
io::Json compass_of(const TangentPlane& sky) {
  const double area = sky.east_by_x * sky.north_by_y - sky.east_by_y * sky.north_by_x;
  if (!std::isnormal(area)) {
    return nullptr;
  }
  return {{"N", {-sky.east_by_y / area, sky.east_by_x / area}},
          {"E", {sky.north_by_y / area, -sky.north_by_x / area}}};
}

double sky_of_colour(Image plane) {
  fill_holes(plane);
  return cpu::rim_level(plane);
}

}  // namespace

CloseUp close_up_of(io::Stamp stamp) {
  const bool coloured = !stamp.colours.empty();
  std::vector<Image> planes = coloured ? std::move(stamp.colours) : std::vector{stamp.image};
  stamp.other_bands.clear();
  const Preprocessing& settings = default_recipe().preprocessing;
  GalaxyBatch batch;
  StampJob job = begin_stamp(observation_of(stamp, settings), settings, {{}, {planes[0].width}});
  finish_stamps(batch, {&job, 1}, settings, {0, 1});
  if (!job.fault.empty()) {
    fail<UnusableGalaxy>("{}", job.fault);
  }
  const Prepared& seen = job.prepared;
  const Index height = std::min(planes[0].height, kLargestView);
  const Index width = std::min(planes[0].width, kLargestView);
  const Index top = (planes[0].height - height) / 2;
  const Index left = (planes[0].width - width) / 2;
  CloseUp view{{{"top_down", stamp.top_down},
                {"linear", (stamp.flags & kNotLinear) == 0},
                {"sigma", seen.sky.sigma},
                {"peak", seen.peak},
                {"radius", seen.moments.radius * seen.scale},
                {"pixel_scale", stamp.imaging.pixel_scale},
                {"compass", compass_of(stamp.imaging.sky)}},
               {}};
  for (Image& plane : planes) {
    plane = crop(std::move(plane), top, left, height, width);
    const auto sky = static_cast<float>(coloured ? sky_of_colour(plane) : seen.sky.level);
    std::ranges::transform(plane.pixels, std::back_inserter(view.pixels),
                           [=](float pixel) { return pixel - sky; });
  }
  view.about["image"] = place_of(planes[0], planes.size(), left, top, 1);
  if (is_standardised(job.prepared_by)) {
    return view;
  }
  Image model;
  const Psf psf = psf_of(stamp.imaging);
  measure_structures(batch, std::array{measure_job_of(stamp, job, psf, &model)});
  if (std::ranges::any_of(model.pixels, [](float pixel) { return std::isfinite(pixel); })) {
    std::ranges::transform(seen.view.pixels, model.pixels, std::back_inserter(view.pixels),
                           std::minus());
    view.about["residual"] = place_of(model, 1, seen.columns.first, seen.rows.first, seen.scale);
  }
  return view;
}

}  // namespace vqmorph
