#include <nanobind/stl/map.h>

#include "io/formats/yaml.hpp"
#include "pipeline/recipes/recipe_check.hpp"
#include "pipeline/run_folder.hpp"
#include "python/binding/binding.hpp"
#include "vq/outline.hpp"

namespace vqmorph::python {
namespace {

using namespace nb::literals;

Model fit_model(const ImageSource& images, const RecipeChanges& changes, const FitOptions& options,
                nb::handle listener) {
  return observed(listener, [&](const Observer& observer) {
    return Model::fit(images, changes.applied_to(usual_recipe_for(images.sources())), options,
                      observer);
  });
}

Model run_in_folder(const ImageSource& images, const RecipeChanges& changes, const FitOptions& fit,
                    const io::Path& output, bool force, bool resume, double checkpoint_seconds,
                    bool profile, nb::handle listener) {
  return observed(listener, [&](const Observer& observer) {
    RunOptions options{fit, checkpoint_seconds};
    if (profile) {
      options.on_profile = [](const StepProfile& /*times*/) {};
    }
    RunFolder folder({output, force}, resume);
    const Recipe usual = folder.earlier_recipe().value_or(usual_recipe_for(images.sources()));
    folder.run(images, changes.applied_to(usual), options, observer);
    return Model::load(output);
  });
}

Model parse_pickled(const nb::bytes& file, const nb::dict& history) {
  const io::Path name = "the pickled model";
  return Model::of_file(io::parse_model({file.c_str(), file.size()}, name), name,
                        table_from(history));
}

nb::tuple embed(const Model& model, const ImageSource& images, const Compute& compute,
                nb::handle listener) {
  Features found = observed(
      listener, [&](const Observer& observer) { return model.embed(images, compute, observer); });
  const std::initializer_list shape{found.ids.size(), static_cast<std::size_t>(found.columns())};
  return nb::make_tuple(as_array(std::move(found.values), shape), found.skipped_at);
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::enum_<Device>(module, "Device")
      .value("auto", Device::kAuto)
      .value("cpu", Device::kCpu)
      .value("cuda", Device::kCuda);
  nb::class_<Compute>(module, "Compute").def(nb::init<Device, int, std::string>());
  nb::class_<Measuring>(module, "Measuring").def(nb::init<bool, bool>());
  nb::class_<FitOptions>(module, "FitOptions").def(nb::init<Compute, Index, Measuring, io::Path>());
  nb::class_<RecipeChanges>(module, "RecipeChanges")
      .def(nb::init<std::string, std::string, std::map<std::string, double>, io::Texts, std::string,
                    std::optional<std::uint64_t>>(),
           "name"_a, "text"_a, "settings"_a, "without"_a, "precision"_a, "seed"_a.none());
  module.def("recipe",
             [](const std::string& name) { return io::parse_yaml(recipe_as_yaml(name)).dump(); });
  nb::class_<Model>(module, "Model")
      .def_static("load", Model::load)
      .def_static("parse", parse_pickled)
      .def_static("fit", fit_model)
      .def_static("run", run_in_folder)
      .def("save",
           [](const Model& model, const io::Path& path, bool force) { model.save({path, force}); })
      .def("checksum", &Model::checksum)
      .def("settings", [](const Model& model) { return as_json(model.settings()).dump(); })
      .def("latents",
           [](const Model& model) { return Outline(model.recipe().network).latents.count(); })
      .def("history", [](const Model& model) { return as_columns(model.history()); })
      .def("embed", embed)
      .def(
          "encode",
          [](const Model& model, const ImageSource& images, const Compute& compute,
             Measuring measuring, std::optional<std::uint64_t> seed, bool rotated,
             nb::handle listener) {
            return observed(listener, [&](const Observer& observer) {
              return model.encode(images, {compute, measuring, seed, rotated}, observer);
            });
          },
          "images"_a, "compute"_a, "measuring"_a, "seed"_a.none(), "rotated"_a, "listener"_a);
}

}  // namespace vqmorph::python
