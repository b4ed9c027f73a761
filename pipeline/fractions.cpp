#include "pipeline/fractions.hpp"

#include <fmt/ranges.h>

#include "explore/bins.hpp"
#include "explore/prevalence.hpp"
#include "io/results/table_file.hpp"
#include "io/tables/labels.hpp"
#include "io/tables/user_table.hpp"
#include "pipeline/encoding/trait_columns.hpp"
#include "pipeline/model.hpp"
#include "report/fraction_plot.hpp"

namespace vqmorph {
namespace {

Json rates_of(const Codes& codes) {
  const Json::json_pointer key("/model/network/rates");
  if (const Json made = Json::parse(codes.provenance.options, nullptr, false); made.contains(key)) {
    return made.at(key);
  }
  // A table that has lost its header still names its model in each row.
  const Model builtin = Model::load(kBuiltin);
  if (codes.provenance.model_checksum != builtin.checksum()) {
    fail(
        "{}: its model does not say how well each feature shows in poor images, or its header has "
        "been lost; encode the galaxies with builtin",
        codes.name());
  }
  return builtin.recipe().rates;
}

/// For each feature, a label for each galaxy, or none.
std::vector<io::Reals> labels_of(const Codes& codes, const FractionOptions& options,
                                 const Observer& observer) {
  std::vector<io::Reals> all(kFeatures.size());
  if (options.labels.empty()) {
    return all;
  }
  const io::LabelTable given =
      io::read_labels(options.labels, codes.ids, options.id_column, codes.image_crcs);
  observer.warn_of(given.notes);
  io::Texts columns;
  std::ranges::transform(given.numbers, std::back_inserter(columns), &io::Column::name);
  io::Texts names;
  io::Texts used;
  for (auto labels = all.begin(); const Feature& feature : kFeatures) {
    if (const io::Position found = io::find_column(columns, {names.emplace_back(feature.name)})) {
      *labels = std::get<io::Reals>(given.numbers[*found].values);
    } else if (feature.trait == Trait::kLate) {
      std::ranges::transform(
          given.labels, std::back_inserter(*labels), [](const std::optional<Label>& label) {
            return label && label->ttype ? static_cast<double>(*label->ttype > 0) : NAN;
          });
    }
    if (std::ranges::any_of(*labels, [](double label) { return label < 0 || label > 1; })) {
      fail("{}: its column {} must hold 1, 0, a share of votes, or nothing",
           options.labels.string(), feature.name);
    }
    if (const auto count = std::ranges::count_if(*labels++, [](double x) { return x >= 0; })) {
      used.push_back(fmt::format("{} of {}", count, feature.name));
    }
  }
  if (used.empty()) {
    fail("{}: has no 1 or 0 in a column called {}", options.labels.string(),
         fmt::join(names, ", "));
  }
  observer.note("calibrating on your labels: {}", fmt::join(used, ", "));
  return all;
}

Bins bins_of(const Codes& codes, const FractionOptions& options, const Observer& observer) {
  if (options.by.empty()) {
    if (!options.bins.empty() || !options.catalogue.empty()) {
      fail<InvalidOption>("`bins` and `catalogue` need `by`");
    }
    return Bins(std::ssize(codes.ids));
  }
  io::Texts notes;
  const bool own = options.catalogue.empty();
  Bins bins(io::read_column(own ? codes.path : options.catalogue, codes.ids, options.by,
                            own ? "" : options.id_column, notes),
            options.bins);
  observer.warn_of(notes);
  if (bins.outside > 0) {
    observer.note("{} galaxies have no {}, or one outside the bins", bins.outside, options.by);
  }
  return bins;
}

/// Those of a bin that count, and how many more are galaxies whose images are too poor.
struct Counted {
  std::vector<Index> rows;
  Index unknown = 0;
};

Counted members_of(std::span<const Index> bin, std::span<const Traits> traits, bool discs) {
  Counted members;
  for (const Index row : bin) {
    const Traits& galaxy = traits[row];
    if (galaxy.has(Trait::kArtefact) ||
        (discs && (!galaxy.has(Trait::kLate) || galaxy.has(Trait::kEdgeOn)))) {
      continue;
    }
    if (galaxy.trusted) {
      members.rows.push_back(row);
    } else {
      ++members.unknown;
    }
  }
  return members;
}

struct Row : Share {
  std::string feature;
  Index bin;
  Index count;
  Index unknown;
  double uncorrected;
};

}  // namespace

io::Table fractions_of(const Codes& codes, const FractionOptions& options,
                       const Observer& observer) {
  codes.require_whole();
  codes.require_unique_ids();
  const Json rates = rates_of(codes);
  const std::vector<Traits> traits = traits_in(codes.measurements);
  if (traits.empty() || std::isnan(traits.front()[Trait::kDepth])) {
    fail("{}: has lost p_late or the other columns of types", codes.name());
  }
  const std::vector<io::Reals> labels = labels_of(codes, options, observer);
  const Bins bins = bins_of(codes, options, observer);
  std::vector<Counted> members;
  members.reserve(bins.rows.size());
  for (const std::vector<Index>& bin : bins.rows) {
    members.push_back(members_of(bin, traits, options.discs));
  }
  std::vector<Row> rows;
  for (auto own = labels.begin(); const Feature& feature : kFeatures) {
    const Prevalence prevalence(feature, Rates(feature, rates), traits, *own++);
    if (options.discs && (feature.trait == Trait::kLate || feature.trait == Trait::kEdgeOn)) {
      continue;
    }
    for (Index bin = 0; const auto& [counted, unknown] : members) {
      const auto over_half = static_cast<double>(std::ranges::count_if(
          counted, [&](Index row) { return traits[row].has(feature.trait); }));
      rows.push_back({prevalence.among(counted, unknown), feature.name, bin++, std::ssize(counted),
                      unknown, over_half / static_cast<double>(counted.size())});
    }
  }
  std::vector<Index> places(rows.size());
  std::ranges::transform(rows, places.begin(), &Row::bin);
  return io::side_by_side(
      io::side_by_side({io::column_of<io::Texts>("feature", rows, &Row::feature)},
                       io::select_rows(bins.described, places)),
      {io::column_of<io::Integers>("n", rows, &Row::count),
       io::column_of<io::Reals>("fraction", rows, &Row::fraction),
       io::column_of<io::Reals>("low", rows, &Row::low),
       io::column_of<io::Reals>("high", rows, &Row::high),
       io::column_of<io::Reals>("uncorrected", rows, &Row::uncorrected),
       io::column_of<io::Reals>("sensitivity", rows, &Row::sensitivity),
       io::column_of<io::Integers>("n_unknown", rows, &Row::unknown)});
}

io::Table write_fractions(const Codes& codes, const FractionOptions& options,
                          const io::Destination& to, const Observer& observer) {
  io::require_table_ending(to.path);
  const io::Path plot = io::Path(to.path).replace_extension(".svg");
  std::vector inputs{codes.path, options.catalogue, options.labels};
  std::erase(inputs, io::Path());
  const io::Outputs outputs = io::Outputs::one_file(to.path, inputs, to.force, plot);
  io::Table table = fractions_of(codes, options, observer);
  const Json how{
      {"by", options.by}, {"discs", options.discs}, {"labels", options.labels.filename().string()}};
  outputs.write(
      [&](const io::Path& folder) {
        io::write_table_file(folder / to.path.filename(), "FRACTIONS", table,
                             {io::as_ascii(how), 0, codes.provenance.model_checksum});
        io::write_file(folder / plot.filename(), fraction_plot(table, options.by));
      },
      observer);
  observer.note("wrote the fractions to {}, and their plot to {}", to.path.string(), plot.string());
  return table;
}

}  // namespace vqmorph
