#include "io/results/json.hpp"
#include "pipeline/compute.hpp"
#include "pipeline/measuring.hpp"
#include "pipeline/redshift.hpp"
#include "pipeline/stamp_files.hpp"
#include "python/binding/binding.hpp"

namespace vqmorph::python {
namespace {

using namespace nb::literals;
using Pixels = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu, nb::ndim<4>>;
using Mask = Given<bool, nb::ndim<4>>;

io::ReadOptions options_from(const std::string& text, bool has_catalogue = false) {
  io::ReadOptions options = io::read_options_from(io::Json::parse(text));
  io::require_needs(options, has_catalogue);
  return options;
}

io::ImageArray array_from(const Pixels& pixels, const std::optional<Mask>& mask) {
  const auto length = [&](std::size_t axis) { return static_cast<Index>(pixels.shape(axis)); };
  io::ImageArray array{{}, length(0), length(2), length(3), length(1)};
  if (pixels.dtype() == nb::dtype<float>()) {
    array.pixels = {static_cast<const float*>(pixels.data()), pixels.size()};
  } else if (pixels.dtype() == nb::dtype<double>()) {
    array.doubles = {static_cast<const double*>(pixels.data()), pixels.size()};
  }
  if (mask) {
    array.mask = {mask->data(), mask->size()};
  }
  return array;
}

/// The caller keeps the arrays alive.
ImageSource from_arrays(const nb::list& parts, const std::string& options) {
  std::vector<io::ImageArray> arrays;
  for (const nb::handle part : parts) {
    if (nb::isinstance<nb::bytes>(part)) {
      const auto file = nb::borrow<nb::bytes>(part);
      arrays.push_back({.pixels = {}, .file = {file.c_str(), file.size()}});
      continue;
    }
    const nb::object mask = part.attr("mask");
    io::ImageArray& array = arrays.emplace_back(
        array_from(nb::cast<Pixels>(part.attr("pixels"), false),
                   mask.is_none() ? std::nullopt : std::optional(nb::cast<Mask>(mask, false))));
    array.picture = nb::cast<bool>(part.attr("picture"));
  }
  return ImageSource::from_arrays(std::move(arrays), options_from(options));
}

nb::tuple simulated(Index count, std::uint64_t seed, const io::Path& output, bool force,
                    int threads, nb::handle listener) {
  Simulation galaxies = observed(listener, [&](const Observer& observer) {
    const ScopedThreads scoped(threads);
    return output.empty() ? simulate(count, seed, observer)
                          : write_simulated(count, seed, {output, force}, observer);
  });
  const io::ImageArray shape = galaxies.images();
  return nb::make_tuple(as_array(std::move(galaxies.pixels),
                                 {galaxies.ids.size(), static_cast<std::size_t>(shape.height),
                                  static_cast<std::size_t>(shape.width)}),
                        as_columns(std::move(galaxies.truth)));
}

/// The ids, the images and their PSFs.
nb::tuple redshifted(const ImageSource& images, double from, double to, double seeing,
                     double pixel_scale, double noise, double evolution, std::uint64_t seed,
                     const io::Path& output, bool force, int threads, nb::handle listener) {
  const RedshiftOptions options{from, to, seeing, pixel_scale, noise, evolution, seed};
  Redshifted all = observed(listener, [&](const Observer& observer) {
    const ScopedThreads scoped(threads);
    return output.empty() ? redshift(images, options, observer)
                          : write_redshifted(images, options, {output, force}, observer);
  });
  const auto stack = [&](std::vector<float>& pixels, std::size_t side) {
    return as_array(std::move(pixels), {all.ids.size(), side, side});
  };
  return nb::make_tuple(as_columns({io::id_column(all.ids)}), stack(all.pixels, all.side),
                        stack(all.psfs, all.psf_side));
}

nb::list fitted(const ImageSource& images, const io::Ids& ids) {
  std::vector<Fitted> all;
  {
    const WithoutGil released;
    all = fit_galaxies(images, ids);
  }
  const auto array_of = [](Image& image) {
    return as_array(std::move(image.pixels), {static_cast<std::size_t>(image.height),
                                              static_cast<std::size_t>(image.width)});
  };
  nb::list pairs;
  for (Fitted& own : all) {
    pairs.append(nb::make_tuple(array_of(own.image), array_of(own.model)));
  }
  return pairs;
}

}  // namespace

void bind_images(nb::module_& module) {
  nb::class_<ImageSource>(module, "Images")
      .def_static(
          "from_files",
          [](std::vector<io::Path> inputs, const std::optional<io::Path>& catalogue,
             const std::string& options) {
            return ImageSource({std::move(inputs), options_from(options, catalogue.has_value()),
                                catalogue.value_or("")});
          },
          "inputs"_a, "catalogue"_a.none(), "options"_a, nb::call_guard<WithoutGil>())
      .def_static("from_arrays", from_arrays, nb::keep_alive<0, 1>())
      .def("named", &ImageSource::named, nb::keep_alive<0, 1>())
      .def("with_psf", &ImageSource::with_psf, nb::keep_alive<0, 1>(), nb::call_guard<WithoutGil>())
      .def("fitted", fitted)
      .def("redshifted", redshifted)
      .def("in_memory", &ImageSource::in_memory)
      .def("measure",
           [](const ImageSource& images, bool bulge_disc, int threads, nb::handle listener) {
             return as_columns(observed(listener, [&](const Observer& observer) {
               return measure_galaxies(images, bulge_disc, threads, observer);
             }));
           });
  module.def("simulate", simulated);
}

}  // namespace vqmorph::python
