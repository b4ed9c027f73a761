#include "pipeline/class_folder.hpp"
#include "pipeline/linkage.hpp"
#include "python/binding/binding.hpp"

namespace vqmorph::python {
namespace {

using namespace nb::literals;

Classes fit(const Codes& codes, const std::string& method, Index clusters,
            std::optional<double> threshold, std::uint64_t seed, const Compute& compute,
            nb::handle listener) {
  return observed(listener, [&](const Observer& observer) {
    return Classes::fit(codes, {method, clusters, threshold, seed, compute}, observer);
  });
}

nb::dict summary(const Classes& classes, const std::optional<io::Path>& labels,
                 const std::string& labels_id, nb::handle listener) {
  const Codes& codes = classes.fitted().codes;
  const io::LabelTable known = observed(listener, [&](const Observer& observer) {
    io::LabelTable table = labels ? io::read_labels(*labels, codes.ids, labels_id, codes.image_crcs)
                                  : io::LabelTable();
    observer.warn_of(table.notes);
    return table;
  });
  return as_columns(io::side_by_side(describe_classes(classes, known.labels),
                                     class_medians(clustering_of(classes, known))));
}

std::vector<Exemplars> exemplars_of(const Classes& classes, Index count) {
  const auto& [codes, options, partition, device, traits, places] = classes.fitted();
  const auto& centres = classes.classifier().centres;
  return choose_exemplars(codes.ids, codes.codes, partition, centres ? &*centres : nullptr, count,
                          options.seed, traits);
}

void write_folder(const Classes& classes, const io::Path& folder, bool force,
                  const ReportOptions& options, nb::handle listener) {
  run_observed(listener, [&](const Observer& observer) {
    ClassFolder({folder, force}, classes.fitted().codes, options, observer).write(classes);
  });
}

void make_report_options(ReportOptions* place, bool page, const std::optional<io::Path>& labels,
                         std::string labels_id, io::Texts planes, std::optional<ImageSource> images,
                         std::optional<Model> model, const std::optional<io::Path>& compare) {
  new (place) ReportOptions{
      page, labels.value_or(""), std::move(labels_id), std::move(planes), std::move(images),
      {},   std::move(model)};
  place->compare = compare.value_or("");
  place->layout = lay_out_by_tsne;
}

}  // namespace

void bind_classes(nb::module_& module) {
  nb::class_<ReportOptions>(module, "ReportOptions")
      .def("__init__", make_report_options, "page"_a, "labels"_a.none(), "labels_id"_a, "planes"_a,
           "images"_a.none(), "model"_a.none(), "compare"_a.none());
  nb::class_<Classes>(module, "Classes")
      .def_static("fit", fit, "codes"_a, "method"_a, "clusters"_a, "threshold"_a.none(), "seed"_a,
                  "compute"_a, "listener"_a)
      .def_static("load", Classes::load)
      .def("galaxies", [](const Classes& classes) { return as_columns(classes.galaxies()); })
      .def("save", &Classes::write)
      .def("summary", summary, "labels"_a.none(), "labels_id"_a, "listener"_a)
      .def("random_members",
           [](const Classes& classes, Index count) {
             std::vector<Members> rows;
             std::ranges::transform(exemplars_of(classes, count), std::back_inserter(rows),
                                    &Exemplars::random);
             return rows;
           })
      .def("tree",
           [](const Classes& classes) {
             const Classes::Fit& fit = classes.fitted();
             return as_columns(tree_table(top_of(fit.partition.tree, Report::kMaxTips),
                                          exemplars_of(classes, 0), fit.codes.ids));
           })
      .def("assign",
           [](const Classes& classes, const Codes& codes, nb::handle listener) {
             return as_columns(observed(listener, [&](const Observer& observer) {
               return classes.assign(codes, observer);
             }));
           })
      .def("tsne",
           [](const Classes& classes, nb::handle listener) {
             const Codes& codes = classes.fitted().codes;
             auto [x, y] = observed(listener, [&](const Observer& /*observer*/) {
               return classes.laid_out(lay_out_by_tsne);
             });
             return as_columns(
                 {io::id_column(codes.ids), {"tsne_x", std::move(x)}, {"tsne_y", std::move(y)}});
           })
      .def("strangest",
           [](const Classes& classes, bool flagged, Index count) {
             const Classes::Fit& fit = classes.fitted();
             const Members rows = strangest_rows(
                 fit.codes, std::get<io::Reals>(fit.places.front().values), flagged, count);
             return as_columns(io::select_rows(classes.galaxies(), rows));
           })
      .def("write_folder", write_folder);
  module.def("linkage", [](const Given<Code, nb::ndim<2>>& array, const std::string& method,
                           const Compute& compute, nb::handle listener) {
    const CodeMatrix codes = codes_from(array);
    return as_array(observed(listener,
                             [&](const Observer& observer) {
                               return linkage_matrix(codes, method, compute, observer);
                             }),
                    {array.shape(0) - 1, 4});
  });
}

}  // namespace vqmorph::python
