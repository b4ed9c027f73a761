#include "tests/fuzz/parsers.hpp"

#include <array>
#include <tuple>

#include "io/formats/csv.hpp"
#include "io/formats/fits_table.hpp"
#include "io/formats/hdf5_file.hpp"
#include "io/formats/yaml.hpp"
#include "io/images/bands.hpp"
#include "io/images/file_names.hpp"
#include "io/images/input_files.hpp"
#include "io/images/stamps.hpp"
#include "io/results/label_file.hpp"
#include "io/results/skipped.hpp"
#include "io/tables/catalogue.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/labels.hpp"
#include "io/tables/thousands.hpp"
#include "io/text.hpp"
#include "pipeline/recipe.hpp"
#include "tests/support/fits.hpp"

namespace vqmorph::test {
namespace {

constexpr const char* kFile = "input";

/// Reads the file as images with options that the bytes choose.
bool read_images(unsigned choice) {
  const std::array<io::ReadOptions, 4> options{
      {{}, {.band = "1"}, {.stack = true}, {.hdu = "sci", .box = 9}}};
  bool any = false;
  io::read_file_stamps({kFile}, options.at(choice % options.size()),
                       {[&](const io::Stamp& stamp) { any = any || stamp.fault.empty(); }});
  return any;
}

bool is_wcs_card(const std::string& key) {
  return std::ranges::any_of(
      std::array{"CTYPE", "CUNIT", "CRVAL", "CDELT", "PV", "A_", "B_", "EQUINOX", "RADESYS"},
      [&](const char* start) { return key.starts_with(start); });
}

/// A FITS file that the library will accept, whose structure and cards the lines describe. A line
/// of numbers starts an image, one that starts with T a table of ids, and any other is a card.
void write_described_fits(std::string_view text) {
  io::FitsFile file = io::FitsFile::create(kFile);
  for (int count = 0; count < 32 && !text.empty(); ++count) {
    io::Texts words = io::split(io::take_line(text), ":");
    std::vector<long> axes;
    Index pixels = 1;
    for (const std::string& word : words) {
      if (const auto length = io::parse_number<unsigned>(word); length && pixels < 2000) {
        pixels *= axes.emplace_back(*length % 70);
      }
    }
    if (words.empty()) {
      continue;
    }
    if (words[0] == "T") {
      io::write_table(file, "T", {io::id_column({words.begin() + 1, words.end()})});
    } else if (axes.size() == words.size() && axes.size() < 12) {
      add_image(file, axes, ramp(pixels));
    } else if (words.size() == 2 && words[0].size() < 9 &&
               (words[0].starts_with("BAND") || words[0].starts_with("FILT") ||
                words[0].starts_with("EXT") || words[0] == "IMAGETYP" || is_wcs_card(words[0]))) {
      file.call(fits_update_key_str, words[0].c_str(), words[1].substr(0, 30).c_str(), nullptr);
    }
  }
  file.close();
}

/// The same for HDF5: each line is a dataset's name, and then its shape or its texts.
void write_described_hdf5(std::string_view text) {
  io::Hdf5File file = io::Hdf5File::create(kFile);
  for (int count = 0; count < 8 && !text.empty(); ++count) {
    const io::Texts words = io::split(io::take_line(text), ":");
    io::Shape shape;
    Index size = 1;
    for (std::size_t i = 1; i < words.size() && size < 2000 && shape.size() < 6; ++i) {
      if (const auto length = io::parse_number<unsigned>(words[i])) {
        size *= shape.emplace_back(*length % 1100 % (size == 1 ? 1100 : 70));
      }
    }
    if (!shape.empty()) {
      file.write(words[0], shape, ramp(size));
    } else if (words.size() > 1) {
      file.write({words[0], io::Texts(words.begin() + 1, words.end())});
    }
  }
  file.close();
}

/// What we write must come back as it was, or as text that no spreadsheet will run.
void check_round_trip(const std::string& text) {
  io::Texts back;
  io::parse_csv(io::format_csv({{"a", io::Texts{"x"}}, {"b", io::Texts{text}}}, false), ',',
                [&](const io::Texts& cells) { back = cells; });
  if (back != io::Texts{"x", std::string(io::trim(io::guard_formula(text)))}) {
    throw std::logic_error("a cell changed in a CSV file: " + text);
  }
}

/// Up to a form feed the text is a file of labels, and the rest is its journal.
bool give_a_label(const std::string& text) {
  const std::size_t end = std::min(text.find('\f'), text.size());
  io::write_file("input.csv", text.substr(0, end));
  io::write_file("input.csv.journal", text.substr(std::min(end + 1, text.size())));
  const io::Ids ids{"1", "a b", "=x"};
  const io::Integers crcs{1, 2, 3};
  io::LabelFile file("input.csv", ids, crcs);
  file.turn_to(text.size() % 2 == 0 ? "label" : "bar");
  const io::LabelFile::State state = file.set({{0, "a, b"}, {1, ""}});
  if (!state.labels.contains(0) || state.labels.contains(1) || file.read().labels != state.labels) {
    throw std::logic_error("a label was not kept in: " + text);
  }
  return true;
}

bool parse(unsigned choice, const std::string& text) {
  constexpr unsigned kParsers = 8;
  const unsigned variant = choice / kParsers;
  std::filesystem::remove(kFile);
  const auto file = [&] {
    io::write_file(kFile, text);
    return kFile;
  };
  switch (choice % kParsers) {
    case 0: {
      const io::Ids ids{"1", "a b", "=x", "18446744073709551615"};
      io::Texts notes;
      return variant % 2 == 0 ? !io::read_labels(file(), ids).labels.empty()
                              : !io::read_categories(file(), ids, "late", "", notes).of.empty();
    }
    case 1: {
      const io::Catalogue catalogue =
          io::read_catalogue(file(), {.radius_column = variant % 2 == 0 ? "" : "r"});
      for (const io::Catalogue::Entry& entry : catalogue.entries) {
        io::fault_of([&] { std::ignore = catalogue.box_of(entry, 0.2); });
      }
      return true;
    }
    case 2:
      // No slash, so that no folder but the working one is named.
      io::write_file(kFile, io::replaced(io::replaced(text, "/", "_"), "..", "_"));
      return !io::list_image_files({std::string("@") + kFile}).files.empty();
    case 3:
      check_round_trip(text);
      std::ignore = std::tuple(io::parse_cell(text), io::bare_id(text), io::has_lost_digits(text),
                               io::split_bands(text, 3), io::is_band(text, "r"), io::stem_of(text),
                               io::without_thousands(text, [] { return io::DecimalMarks(); }),
                               io::plain_band(text), io::FileName(text.substr(0, 255)).band);
      return io::parse_sexagesimal(text, variant % 2 == 0).has_value();
    case 4:
      if (variant % 2 == 1) {
        return !io::format_yaml(as_json(parse_recipe(text, kFile))).empty();
      }
      return !io::recall_sources(text, kFile).inputs.empty();
    case 5:
      return variant % 2 == 0 ? !io::read_skipped(file()).empty() : give_a_label(text);
    case 6:
      write_described_fits(text);
      return read_images(variant);
    default:
      write_described_hdf5(text);
      return read_images(variant);
  }
}

}  // namespace

bool parse_anything(std::string_view bytes) {
  // Raw FITS would test CFITSIO's parsing, which is not ours.
  if (bytes.empty() || bytes.substr(1).starts_with("SIMPLE")) {
    return false;
  }
  try {
    return parse(static_cast<unsigned char>(bytes.front()), std::string(bytes.substr(1)));
  } catch (const std::runtime_error&) {  // A refusal. Any other exception is a fault of ours.
    return false;
  }
}

std::vector<std::string> fuzzing_seeds() {
  const auto seed = [](char choice, std::string_view text) { return choice + std::string(text); };
  return {
      seed(0,
           "\xEF\xBB\xBFTitle\r\nID;Late;T-Type;bar;z\r\n=\"1\";1;\u22123,5;0.2;x\r\n'=x;F;;;\r\n"),
      seed(0, "# objid late\n---- ----\n\"a b\" True\n# note\n1.0 \"\"\n"),
      seed(1, "name|RA|Dec\na|12:30:45.1|-00 30 15\n|1e2|4d5m\n"),
      seed(9,
           "# %ECSV 1.0\n# datatype:\n# - {name: r, unit: arcsec, datatype: x}\nid ra dec r\n7 1.5 "
           "2 3\n"),
      seed(2, "# list\r\n\"input\"\r\nother.fits\n"),
      seed(3, "\u221212\u00b030'15.5\""),
      seed(4, R"({"inputs":[{"absolute":"a","relative":"b","list":true}],"options":{"box":9},)"
              R"("working_folder":{"absolute":"","relative":""}})"),
      seed(12, recipe_text("types")),
      seed(12,
           "base: paper\nnetwork:\n  encoder: {layers: [{type: conv, channels: 2*3, kernel: 9, "
           "stride: 8},\n"
           "    {repeat: 2, layers: [{type: attention, heads: 2}, {name: \"a#\", type: add, from: "
           "[-1, -2]}]},\n"
           "    {type: group_norm, groups: 3}, {type: concatenate, from: [-1, a1]}]}\n"
           "  quantiser: {type: residual, stages: 2}\n"),
      seed(5, "id,file,reason\na,\"b,c\",d\n"),
      seed(13,
           "Title\r\nid;n;label\r\n1;\"\r\na b;\"x\ny\";É\r\n'=x;;SBc\f{\"keys\":[\"\",\"é\"]}\n"
           "{\"id\":\"1\",\"label\":\"é\",\"image_crc\":2,\"disputed\":true}\n{\"id\""),
      seed(6, "8:8:3\nBANDS:grz\nBAND0:g\n8:8\nEXTNAME:WGT\n"),
      seed(6,
           "8:8\nCTYPE1:RA---TAN\nCTYPE2:DEC--TAN\nCDELT1:1D-4\nPV2_1:1\nEQUINOX:B1950\n8:"
           "8\nEXTNAME:DQ\n"),
      seed(1,
           "id\tra\tdec\tn\n\tdeg\trad\t\n--\t--\t--\t-\n1.0e+00\t1,234\t0,5\t\"\n#2\t1\t1\t\"\n"),
      seed(6, "8:9:1:2\nT:a:b\n"),
      seed(22, "8:8\nEXTNAME:SCI\nFILTER:r\n8:8\nEXTNAME:SCI\n"),
      seed(7, "image_array:2:3:8:8\nimage_band:g:r:z\nimage_mask:2:8:8\nobject_id:a:b\n"),
      seed(7, "g/img:8:8:2\ng/OBJID:2:1\n")};
}

}  // namespace vqmorph::test
