#include "cluster/hamming_index.hpp"
#include "io/tables/labels.hpp"
#include "pipeline/exploring/similar.hpp"
#include "pipeline/fractions.hpp"
#include "pipeline/report/model_section.hpp"
#include "python/binding/binding.hpp"
#include "tools/explorer_server.hpp"

namespace vqmorph::python {
namespace {

using namespace nb::literals;

/// A file's name, or Codes that the caller keeps alive.
CodesSource source_of(nb::handle codes) {
  return nb::isinstance<Codes>(codes) ? CodesSource(nb::cast<const Codes&>(codes))
                                      : CodesSource(nb::cast<io::Path>(codes));
}

/// The table, and the matches' codes.
nb::tuple similar(const CodesSource& codes, io::Ids examples, io::Ids unlike,
                  const std::optional<Codes>& more_examples, Index count, std::string by,
                  std::optional<CodesSource> search, int threads, nb::handle listener) {
  const SimilarOptions options{
      std::move(examples), std::move(unlike), more_examples.value_or(Codes()), count,
      std::move(by),       std::move(search)};
  Similar found = observed(listener, [&](const Observer& observer) {
    const ScopedThreads scoped(threads);
    return find_similar(codes, options, observer);
  });
  found.matches.sources = (options.search ? *options.search : codes).first().sources;
  return nb::make_tuple(as_columns(std::move(found.table)), Codes{std::move(found.matches)});
}

nb::tuple label(const Codes& codes, const io::Path& labels, const std::string& column,
                const std::string& id_column, Index suggestions, const Codes* other, int threads,
                nb::handle listener) {
  Labelling result = observed(listener, [&](const Observer& observer) {
    const ScopedThreads scoped(threads);
    io::Texts notes;
    const io::Categories given =
        io::read_categories(labels, codes.ids, column, id_column, notes, codes.image_crcs);
    observer.warn_of(notes);
    return spread_labels(codes, given, suggestions, other);
  });
  return nb::make_tuple(as_columns(std::move(result.table)),
                        as_columns(std::move(result.confusion)), result.accuracy,
                        result.balanced_accuracy,
                        nb::make_tuple(result.sample.drawn, result.sample.value, result.sample.low,
                                       result.sample.high));
}

nb::dict fractions(const Codes& codes, std::string by, io::Path catalogue, io::Reals bins,
                   io::Path labels, std::string id_column, bool discs, const io::Path& output,
                   bool force, nb::handle listener) {
  const FractionOptions options{std::move(by),     std::move(catalogue), std::move(bins),
                                std::move(labels), std::move(id_column), discs};
  return as_columns(observed(listener, [&](const Observer& observer) {
    return output.empty() ? fractions_of(codes, options, observer)
                          : write_fractions(codes, options, {output, force}, observer);
  }));
}

nb::tuple search(const HammingIndex& index, const Given<Code, nb::ndim<2>>& array, Index count,
                 int threads) {
  const CodeMatrix queries = codes_from(array);
  std::vector<std::int32_t> mismatches;
  std::vector<Index> rows;
  {
    const WithoutGil no_gil;
    const ScopedThreads scoped(threads);
    for (const auto& matches : index.nearest(queries, count)) {
      for (const HammingIndex::Match& match : matches) {
        mismatches.push_back(match.mismatches);
        rows.push_back(match.row);
      }
    }
  }
  const std::initializer_list shape{array.shape(0), rows.size() / array.shape(0)};
  return nb::make_tuple(as_array(std::move(mismatches), shape), as_array(std::move(rows), shape));
}

/// It must be stopped before it is destroyed, since its threads may be waiting for the GIL.
struct RunningExplorer {
  std::unique_ptr<ExplorerServer> server;
  std::string url;
};

RunningExplorer explore(const io::Path& folder, const io::Path& codes, const io::Path& labels,
                        const io::Path& columns, std::optional<ImageSource> images, int port,
                        nb::handle listener) {
  return observed(listener, [&](const Observer& observer) {
    auto server = std::make_unique<ExplorerServer>(
        std::make_shared<Explorer>(
            folder, ExplorerOptions{codes, labels, std::move(images), {}, columns, lay_out_by_tsne},
            observer),
        port);
    std::string url = server->url();
    return RunningExplorer{std::move(server), std::move(url)};
  });
}

}  // namespace

std::vector<float> lay_out_by_tsne(const Descriptors& descriptors) {
  const nb::gil_scoped_acquire gil;
  const nb::object rows = as_array(
      descriptors.values,
      {static_cast<std::size_t>(descriptors.rows()), static_cast<std::size_t>(descriptors.length)});
  const auto plane =
      nb::cast<Given<float>>(nb::module_::import_("vqmorph._tsne").attr("lay_out")(rows));
  return {plane.data(), plane.data() + plane.size()};
}

void bind_exploring(nb::module_& module) {
  nb::class_<CodesSource>(module, "CodesSource")
      .def_static("of", source_of, nb::keep_alive<0, 1>())
      .def("model", [](const CodesSource& codes) { return model_for(codes.first(), ""); })
      .def("similar", similar, "examples"_a, "unlike"_a, "more_examples"_a.none(), "count"_a,
           "by"_a, "search"_a.none(), "threads"_a, "listener"_a);
  nb::class_<HammingIndex>(module, "HammingIndex")
      .def("__init__", [](HammingIndex* place, const Given<Code, nb::ndim<2>>& array,
                          Code largest) { new (place) HammingIndex(codes_from(array), largest); })
      .def("search", search);
  nb::class_<RunningExplorer>(module, "RunningExplorer")
      .def_static("start", explore, "folder"_a, "codes"_a, "labels"_a, "columns"_a,
                  "images"_a.none(), "port"_a, "listener"_a)
      .def("url", [](const RunningExplorer& running) { return running.url; })
      .def(
          "stop", [](RunningExplorer& running) { running.server.reset(); },
          nb::call_guard<WithoutGil>());
  module.def("fractions", fractions);
  module.def("label", label, "codes"_a, "labels"_a, "column"_a, "labels_id"_a, "suggest"_a,
             "other"_a.none(), "threads"_a, "listener"_a);
}

}  // namespace vqmorph::python
