#include <nanobind/stl/map.h>

#include "pipeline/run_folder.hpp"
#include "python/binding/binding.hpp"

namespace vqmorph::python {
namespace {

using namespace nb::literals;

Recipe make_recipe(const std::optional<std::string>& name, const ImageSource& images,
                   const std::map<std::string, double>& values, const io::Texts& without,
                   const std::string& precision, std::uint64_t seed) {
  Recipe recipe = name ? recipe_named(*name) : usual_recipe_for(images.sources());
  for (const auto& [setting, value] : values) {
    recipe.set(setting, value);
  }
  for (const std::string& ingredient : without) {
    recipe.leave_out(ingredient);
  }
  recipe.precision = precision;
  recipe.seed = seed;
  recipe.validate();
  return recipe;
}

Model train(const ImageSource& images, const Recipe& recipe, const FitOptions& options,
            const std::optional<io::Path>& output, bool force, bool resume, nb::handle listener) {
  return observed(listener, [&](const Observer& observer) {
    if (!output) {
      return Model::fit(images, recipe, options, observer);
    }
    RunFolder({*output, force}, resume).run(images, recipe, {options}, observer);
    return Model::load(*output);
  });
}

nb::object codes_array(const CodeMatrix& codes, Index codebook) {
  const std::initializer_list shape{static_cast<std::size_t>(codes.rows()),
                                    static_cast<std::size_t>(codes.positions)};
  if (codebook > 256 || std::ranges::max(codes.values) > 255) {
    return as_array(codes.values, shape);
  }
  return as_array(std::vector<std::uint8_t>(codes.values.begin(), codes.values.end()), shape);
}

nb::dict columns_of(const Codes& codes) {
  nb::dict columns = as_columns(io::plain_columns(codes, io::id_column(codes.ids)));
  columns["code"] = codes_array(codes.codes, codes.codebook);
  if (codes.rotated.rows() > 0) {
    columns["code_rotated"] = codes_array(codes.rotated, codes.codebook);
  }
  return columns;
}

/// The header cards of a codes file.
nb::dict meta_of(const Codes& codes) {
  nb::dict meta;
  meta["VQFORMAT"] = io::kCodesFormat;
  meta["CODEBOOK"] = codes.codebook;
  meta["CREATOR"] = io::creator();
  meta["SEED"] = std::to_string(codes.provenance.seed);
  meta["MODELSUM"] = as_text(codes.provenance.model_checksum);
  meta["OPTIONS"] = as_text(codes.provenance.options);
  return meta;
}

Codes make_codes(io::Ids ids, const Given<Code, nb::ndim<2>>& code,
                 const std::optional<Given<Code, nb::ndim<2>>>& rotated, const nb::dict& columns,
                 Index codebook, io::Provenance provenance) {
  Codes codes;
  codes.ids = std::move(ids);
  codes.codes = codes_from(code);
  codes.rotated = rotated ? codes_from(*rotated) : CodeMatrix();
  codes.codebook = codebook;
  codes.provenance = std::move(provenance);
  io::set_plain_columns(codes, table_from(columns));
  return codes;
}

nb::tuple embed(const Model& model, const ImageSource& images, const Compute& compute,
                nb::handle listener) {
  Features found = observed(
      listener, [&](const Observer& observer) { return model.embed(images, compute, observer); });
  const std::initializer_list shape{found.ids.size(), static_cast<std::size_t>(found.columns())};
  return nb::make_tuple(as_columns({{"id", std::move(found.ids)}})["id"],
                        as_array(std::move(found.values), shape));
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::enum_<Device>(module, "Device")
      .value("auto", Device::kAuto)
      .value("cpu", Device::kCpu)
      .value("cuda", Device::kCuda);
  nb::class_<Compute>(module, "Compute").def(nb::init<Device, int>());
  nb::class_<Measuring>(module, "Measuring").def(nb::init<bool, double>());
  nb::class_<FitOptions>(module, "FitOptions").def(nb::init<Compute, Index, Measuring, io::Path>());
  nb::class_<io::Provenance>(module, "Provenance")
      .def(nb::init<std::string, std::uint64_t, std::string>());
  nb::class_<Recipe>(module, "Recipe")
      .def_static("make", make_recipe, "name"_a.none(), "images"_a, "settings"_a, "without"_a,
                  "precision"_a, "seed"_a);
  nb::class_<Codes>(module, "Codes")
      .def_static("load", Codes::load, nb::call_guard<WithoutGil>())
      .def_static("make", make_codes, "ids"_a, "code"_a, "rotated"_a.none(), "columns"_a,
                  "codebook"_a, "provenance"_a)
      .def("columns", columns_of)
      .def("meta", meta_of)
      .def("images",
           [](const Codes& codes) {
             return codes.sources.inputs.empty() ? std::nullopt
                                                 : std::optional(ImageSource(codes.sources));
           })
      .def("skipped", [](const Codes& codes) {
        return as_columns(
            {io::column_of<io::Texts>("id", codes.skipped, &io::Skipped::id),
             io::column_of<io::Texts>("file", codes.skipped, &io::Skipped::file),
             io::column_of<io::Texts>("reason", codes.skipped, &io::Skipped::reason)});
      });
  nb::class_<Model>(module, "Model")
      .def_static("load", Model::load)
      .def_static("train", train, "images"_a, "recipe"_a, "options"_a, "output"_a.none(), "force"_a,
                  "resume"_a, "listener"_a)
      .def("save",
           [](const Model& model, const io::Path& path, bool force) { model.save({path, force}); })
      .def("checksum", &Model::checksum)
      .def("settings", [](const Model& model) { return as_json(model.settings()).dump(); })
      .def("latents",
           [](const Model& model) {
             const NetworkConfig& network = model.recipe().network;
             return network.model->encoder(network).output().count();
           })
      .def("history", [](const Model& model) { return as_columns(model.history()); })
      .def("embed", embed)
      .def(
          "encode",
          [](const Model& model, const ImageSource& images, Compute compute, Measuring measuring,
             std::optional<std::uint64_t> seed, bool rotated, nb::handle listener) {
            return observed(listener, [&](const Observer& observer) {
              return model.encode(images, {compute, measuring, seed, rotated}, observer);
            });
          },
          "images"_a, "compute"_a, "measuring"_a, "seed"_a.none(), "rotated"_a, "listener"_a);
}

}  // namespace vqmorph::python
