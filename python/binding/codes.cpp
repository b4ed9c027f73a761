#include "pipeline/codes.hpp"
#include "io/formats/png.hpp"
#include "pipeline/report/gallery.hpp"
#include "python/binding/binding.hpp"

namespace vqmorph::python {
namespace {

using namespace nb::literals;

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

/// Whether images with no ids can be matched with the rows: by their checksums, or because the ids
/// are the rows' own numbers.
bool can_identify_images(const Codes& codes) {
  return !codes.image_crcs.empty() || std::ranges::all_of(codes.ids, [&](const std::string& id) {
    return id == std::to_string(&id - codes.ids.data());
  });
}

std::optional<ImageSource> images_for(const Codes& codes, const ImageSource* given) {
  const WithoutGil no_gil;
  if (given != nullptr) {
    return as_encoded(*given, codes);
  }
  return codes.sources.inputs.empty() ? std::nullopt : std::optional(images_of(codes, {}));
}

/// For each id that has an image, its pixels and the same as a PNG.
nb::dict thumbnails(const Codes& codes, const ImageSource& images, const io::Ids& ids,
                    nb::handle listener) {
  Gallery gallery = observed(listener, [&](const Observer& observer) {
    Gallery found = read_gallery(images, codes.with_ids(ids), {}, {}, observer);
    if (found.others > 0) {
      observer.warn("{} images are not those that were encoded, and are left out", found.others);
    }
    return found;
  });
  nb::dict pictures;
  for (auto& [id, picture] : gallery.thumbnails) {
    const std::string png = io::encode_png(picture);
    const auto size = [](Index length) { return static_cast<std::size_t>(length); };
    pictures[as_text(id)] = nb::make_tuple(
        as_array(std::move(picture.pixels),
                 {size(picture.height), size(picture.width), size(picture.channels)}),
        nb::bytes(png.data(), png.size()));
  }
  return pictures;
}

}  // namespace

void bind_codes(nb::module_& module) {
  nb::class_<io::Provenance>(module, "Provenance")
      .def(nb::init<std::string, std::uint64_t, std::string>());
  nb::class_<Codes>(module, "Codes")
      .def_static("load", Codes::load, nb::call_guard<WithoutGil>())
      .def_static("make", make_codes, "ids"_a, "code"_a, "rotated"_a.none(), "columns"_a,
                  "codebook"_a, "provenance"_a)
      .def("columns", columns_of)
      .def("meta", meta_of)
      .def("path",
           [](const Codes& codes) {
             return codes.path.empty() ? codes.path : std::filesystem::absolute(codes.path);
           })
      .def("take_sources",
           [](Codes& codes, const io::Path& path) {
             failure_of([&] { codes.sources = io::CodesReader(path).read({0, 1}).sources; });
           })
      .def("can_identify_images", can_identify_images)
      .def("images", images_for, "given"_a.none(), nb::keep_alive<0, 2>())
      .def("thumbnails", thumbnails)
      .def("skipped", [](const Codes& codes) {
        return as_columns(
            {io::column_of<io::Texts>("id", codes.skipped, &io::Skipped::id),
             io::column_of<io::Texts>("file", codes.skipped, &io::Skipped::file),
             io::column_of<io::Texts>("reason", codes.skipped, &io::Skipped::reason)});
      });
}

}  // namespace vqmorph::python
