// hcluster's commands for asking questions of a catalogue. Only its main file includes this: CLI11
// is slow to compile.
#pragma once

#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>

#include "io/formats/csv.hpp"
#include "io/formats/text_table.hpp"
#include "io/results/table_file.hpp"
#include "pipeline/exploring/similar_gallery.hpp"
#include "pipeline/fractions.hpp"
#include "pipeline/report/gallery.hpp"
#include "pipeline/report/model_section.hpp"
#include "tools/command_line.hpp"
#include "tools/explorer_server.hpp"

namespace vqmorph {

inline void print_result(const std::string& text) {
  std::cout << text << std::flush;
  if (!std::cout && errno != EPIPE) {
    fail("standard output: {}", io::system_reason());
  }
}

inline void write_gallery(const io::Destination& to, const CodesSource& codes, const Similar& found,
                          const SimilarOptions& options, const io::Sources& moved,
                          const std::optional<ImageSource>& new_examples) {
  const ImageSource matches = images_of((options.search ? *options.search : codes).first(), moved);
  std::optional<ImageSource> examples = matches;
  if (options.search && !failure_of([&] { examples = images_of(codes.first(), {}); }).empty()) {
    examples.reset();
  }
  std::vector<io::Path> inputs = matches.all_files();
  for (const auto& other : {examples, new_examples}) {
    std::ranges::copy(other ? other->all_files() : std::vector<io::Path>(),
                      std::back_inserter(inputs));
  }
  io::Outputs::one_file(to.path, std::move(inputs), to.force).write([&](const io::Path& folder) {
    write_similar_gallery(
        folder / to.path.filename(), found, options,
        {&matches, examples ? &*examples : nullptr, new_examples ? &*new_examples : nullptr});
  });
}

inline void similar_command(int count, const char* const* arguments) {
  CommandLine line("hcluster similar",
                   "Prints the galaxies that are most like some examples, as CSV.", "");
  io::Path path;
  io::Path search;
  io::Path model_path;
  io::Sources read;
  std::vector<io::Path> moved;
  SimilarOptions options;
  line.require(
      line.app.add_option("CODES", path, "A codes.fits, or its run's folder")->type_name(""));
  line.app.add_option("ID", options.examples, "Some of its galaxies, as the examples")
      ->type_name("");
  line.number("-n", options.count, 1, 1'000'000, "How many");
  line.app.add_option("--unlike", options.unlike, "Its galaxies that are not what you want")
      ->type_name("ID");
  CLI::Option* image =
      line.app.add_option("--image", read.inputs, "New images, as examples")->type_name("INPUT");
  line.app.add_option("--model", model_path, "To encode those; by default, beside the codes")
      ->type_name("PATH")
      ->needs(image);
  line.app.add_option("--search", search, "Other codes of the same model, to look among")
      ->type_name("CODES");
  line.choice("--by", options.by, {"code", "shape"},
              "By default code for one example, and else shape");
  CLI::Option* gallery =
      line.app.add_option("--gallery", line.destination.path, "Also draw them, as .html or .png")
          ->type_name("PATH");
  line.app.add_option("--images", moved, "For the gallery; by default, as encoded")
      ->type_name("INPUT")
      ->needs(gallery);
  line.add_read_options(read);
  line.parse(count, arguments);
  if (!gallery->empty() &&
      !io::is_one_of(line.destination.path.extension(), std::array{".html", ".png"})) {
    fail<InvalidOption>("--gallery must end in .html or .png");
  }

  const Observer observer = line.console.observer();
  const CodesSource codes(path);
  if (!search.empty()) {
    options.search.emplace(search);
  }
  std::optional<ImageSource> new_examples;
  if (!read.inputs.empty()) {
    const Model model = model_for(codes.first(), model_path);
    new_examples = ImageSource(std::exchange(read, {}));
    options.more_examples = model.encode(*new_examples, {line.compute}, observer);
    new_examples =
        new_examples->with_options(model.reading_for(new_examples->sources().options, {}));
  }
  const Similar found = find_similar(codes, options, observer);
  if (!gallery->empty()) {
    // The options for reading are the new examples' if there are any, and else the gallery's.
    read.inputs = moved;
    write_gallery(line.destination, codes, found, options, read, new_examples);
  }
  line.console.erase_bar();
  print_result(io::format_csv(found.table));
}

/// The confusion matrix's columns are numbered, since the labels may be long.
inline std::string format_labelling(const Labelling& result) {
  constexpr Index kEnoughDrawn = 10;
  io::Table table = result.confusion;
  std::ranges::rotate(table, table.begin() + 1);
  for (std::size_t i = 0; i + 1 < table.size(); ++i) {
    table[i].name = fmt::format("as {}", i + 1);
  }
  table.back().name = "name";
  for (std::string& name : std::get<io::Texts>(table.back().values)) {
    name = one_line(name);
  }
  table.insert(table.begin(), io::counting_column("given", table.back().size()));
  std::string text = fmt::format(
      "{}\nOf the {} labels, each held out in turn: accuracy {:.3f}, balanced accuracy {:.3f}\n",
      io::format_table(table, 0), result.labelled, result.accuracy, result.balanced_accuracy);
  if (const auto& [drawn, value, low, high] = result.sample; drawn >= kEnoughDrawn) {
    text += fmt::format(
        "By the {} drawn at random, expect {:.2f} of the rest to be right ({:.2f} to {:.2f})\n",
        drawn, value, low, high);
  }
  if (!result.suggested.empty()) {
    text +=
        one_line(fmt::format("Most worth labelling next: {}", fmt::join(result.suggested, " "))) +
        '\n';
  }
  return text;
}

inline void label_command(int count, const char* const* arguments) {
  CommandLine line("hcluster label",
                   "Spreads a few labels to every galaxy. No model or tree changes.",
                   "The table to write, ending in .csv or .fits");
  io::Path path;
  io::Path labels;
  std::string column;
  std::string id_column;
  io::Path apply;
  Index suggestions = 20;
  line.require(
      line.app.add_option("CODES", path, "A codes.fits, or its run's folder")->type_name(""));
  line.require(line.app.add_option("--labels", labels, "A table of some galaxies' labels")
                   ->type_name("TABLE"));
  line.app.add_option("--column", column, "Its column of labels, if not label or the only one")
      ->type_name("NAME");
  line.app.add_option("--labels-id", id_column, "Its column of ids, if not id, objid, ...")
      ->type_name("NAME");
  line.app.add_option("--apply", apply, "Other codes of the same model, to label in their place")
      ->type_name("CODES");
  line.number("--suggest", suggestions, 0, 1000, "How many galaxies to suggest labelling next");
  line.parse(count, arguments);

  const io::Path& output = line.destination.path;
  io::require_table_ending(output);
  const io::Outputs outputs = io::Outputs::one_file(
      output, {io::codes_in(path), io::codes_in(apply.empty() ? path : apply), labels},
      line.destination.force, io::record_of(output));
  const Observer observer = line.console.observer();
  const Codes codes = Codes::load_unrotated(path);
  io::Texts notes;
  const io::Categories given =
      io::read_categories(labels, codes.ids, column, id_column, notes, codes.image_crcs);
  observer.warn_of(notes);
  const Codes other = apply.empty() ? Codes() : Codes::load_unrotated(apply);
  const Labelling result =
      spread_labels(codes, given, suggestions, apply.empty() ? nullptr : &other);
  const io::Provenance provenance{io::as_ascii({{"column", given.column}}), 0,
                                  codes.provenance.model_checksum};
  io::Json record = result.summary();
  record.update(io::as_json(provenance));
  outputs.write(
      [&](const io::Path& folder) {
        io::write_table_file(folder / output.filename(), "LABELS", result.table, provenance);
        io::write_json(io::record_of(folder / output.filename()), record);
      },
      observer);
  line.console.print(format_labelling(result));
  observer.note("wrote the labels of {} galaxies to {}", result.table.front().size(),
                output.string());
}

inline void fractions_command(int count, const char* const* arguments) {
  CommandLine line("hcluster fractions",
                   "Gives the shares of late types, bars and the rest, corrected for poor images.",
                   "The table to write, ending in .csv or .fits");
  io::Path path;
  FractionOptions options;
  line.require(
      line.app.add_option("CODES", path, "A codes.fits, or its run's folder")->type_name(""));
  line.app.add_option("--by", options.by, "A column to bin by")->type_name("NAME");
  line.app.add_option("--bins", options.bins, "Their edges, or their number; by default 4")
      ->delimiter(',')
      ->type_name("X");
  line.app
      .add_option("--catalogue,--catalog", options.catalogue, "A table of ids that has that column")
      ->type_name("TABLE");
  line.app.add_flag("--discs", options.discs, "Only among late types that are not edge on");
  line.app.add_option("--labels", options.labels, "Some galaxies' features, to calibrate on")
      ->type_name("TABLE");
  line.app
      .add_option("--labels-id,--id-column", options.id_column,
                  "Those tables' column of ids, if not id, objid, ...")
      ->type_name("NAME");
  line.parse(count, arguments);
  const io::Table table = write_fractions(Codes::load_unrotated(path), options, line.destination,
                                          line.console.observer());
  line.console.print(
      io::format_table(io::select_columns(table, {"feature", "bin_low", "bin_high", "n", "fraction",
                                                  "low", "high", "uncorrected", "bin"}),
                       3));
}

inline void explore_command(int count, const char* const* arguments, const Layout& layout) {
  CommandLine line("hcluster explore",
                   "Serves a page in which to browse, search and label the galaxies.", "");
  io::Path folder;
  int port = 0;
  ExplorerOptions options{.layout = layout};
  line.require(line.app.add_option("OUT", folder, "A folder that hcluster wrote")->type_name(""));
  line.number("--port", port, 0, 65535, "On 127.0.0.1")->default_str("any");
  line.app
      .add_option("--labels", options.labels,
                  "Where to keep your labels; by default OUT/labels.csv")
      ->type_name("CSV");
  line.app
      .add_option("--columns", options.columns, "A table of ids, to colour and filter the map by")
      ->type_name("TABLE");
  line.app.add_option("--codes", options.codes, "The codes, if they have moved")
      ->type_name("CODES");
  line.app.add_option("--images", options.image_files.inputs, "The images, if they have moved")
      ->type_name("INPUT");
  line.add_read_options(options.image_files);
  line.parse(count, arguments);
  const Observer observer = line.console.observer();
  const ExplorerServer server(std::make_shared<Explorer>(folder, std::move(options), observer),
                              port);
  observer.note("open this address in a browser; Ctrl-C stops the explorer, and loses no label");
  print_result(server.url() + '\n');
  while (true) {
    pause();
  }
}

}  // namespace vqmorph
