#include "io/images/surveys.hpp"

#include <fnmatch.h>

#include "io/formats/fits_header.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

constexpr Survey::Bits bit(unsigned place) { return Survey::Bits{1} << place; }

std::map<std::string, Role> roles(std::initializer_list<std::pair<Role, const char*>> lists) {
  std::map<std::string, Role> all;
  for (const auto& [role, words] : lists) {
    for (const std::string& word : split(words, " ")) {
      all[word] = role;
    }
  }
  return all;
}

std::vector<Survey> table_of_surveys() {
  using enum Role;
  const auto euclid_words = roles(
      {{kScience, "bgsub mosaic det nir des"},
       {kOther, "bgmod grid catalog final cat morph cutouts filter transmission detector layering"},
       {kOther, "wgt"}});
  const std::string_view euclid_noise = R"((-[0-9A-F]{1,6})?_+\d{8}T[\d.]+Z)";
  return {
      {.name = "Legacy Surveys",
       .source = "legacypipe: py/legacypipe/bits.py, survey.py and runbrick.py",
       .files = {"legacysurvey-*"},
       .role = kMaskBits,
       // SATUR and ALLMASK of the band. The others mark bright stars and large galaxies.
       .masks = {{bit(2) | bit(5), "g"},
                 {bit(14) | bit(15), "i"},
                 {bit(4) | bit(7), "z"},
                 {bit(3) | bit(6)}},
       .words = roles({{kOther, "ccds copsf light wise wisemodel wiseresid galex galexmodel"},
                       {kOther, "galexresid"}}),
       .unused_hdus = {"WISEM[12]"}},

      {.name = "Rubin and HSC",
       .source = "lsst/images: python/lsst/images/_mask.py and cells/_coadd.py",
       .files = {"*"},
       // Most planes mark sources or warnings: DETECTED is on every galaxy. Cosmic rays are on a
       // tenth of a coadd, whose pixels are already mended.
       .masks = {{.bad_planes = {"BAD", "NO_DATA", "SAT", "SATURATED", "UNMASKEDNAN",
                                 "UNMASKED_NAN"}}},
       .unused_hdus = {"MASK_FRACTIONS*"}},

      {.name = "Euclid's mosaics",
       .source = "Euclid Data Product Description Document 1.1: MER mosaics, and the VIS flag map",
       .files = {"EUC_MER_*"},
       // INVALID. What the bits of the ground-based bands mean is not published.
       .masks = {{bit(0), "vis"}, {bit(0), "y"}, {bit(0), "j"}, {bit(0), "h"}, {}},
       .words = euclid_words,
       .noise = euclid_noise},
      {.name = "Euclid's VIS frames",
       .source = "Euclid Data Product Description Document 1.1: VIS quadrant frames, and flag map",
       .files = {"EUC_VIS_*"},
       .cards = {{"TELESCOP", "Euclid"}, {"INSTRUME", "VIS*"}},
       .masks = {{bit(0)}},  // INVALID.
       .band = "VIS",
       .words = euclid_words,
       .noise = euclid_noise},
      {.name = "Euclid's NISP frames",
       .source =
           "The cards MSK_FLAG_* of its DQ headers, as legacypipe's reader of Euclid has them",
       .files = {"EUC_NIR_*"},
       .cards = {{"TELESCOP", "Euclid"}},
       .masks = {{bit(0)}},  // INVALID. Nearly every pixel has some other bit.
       .noise = euclid_noise},

      {.name = "JWST",
       .source = "stdatamodels: jwst/datamodels/dqflags.py; the pipeline's science products",
       .files = {"*_i2d*", "*_segm.*"},
       .cards = {{"TELESCOP", "JWST"}},
       .masks = {{bit(0)}},  // DO_NOT_USE.
       .words = roles({{kScience, "i2d"}, {kOther, "segm"}}),
       .filters = split("f250m f277w f300m f322w2 f323n f335m f356w f360m f380m f405n f410m f430m "
                        "f444w f460m f466n f470n f480m f560w f770w",
                        " "),
       .nanometres = 10},
      {.name = "Roman",
       .source = "roman_datamodels: dqflags.py; Roman's user documents, WFI Optical Elements",
       .cards = {{"TELESCOP", "ROMAN"}},
       .masks = {{bit(0)}},  // DO_NOT_USE.
       .filters = split("f062 f087 f106 f129 f146 f158 f184 f213", " "),
       .nanometres = 10},

      {.name = "Hubble's WFPC2",
       .source = "STScI: WFPC2 data quality flags; stsynphot: appendix B",
       .cards = {{"TELESCOP", "HST"}, {"INSTRUME", "WFPC2"}},
       .masks = {{~bit(10)}},  // Warm pixels that were repaired.
       .filters = split("f122m f157w f170w f185w f1042m", " "),
       .nanometres = 1},
      {.name = "Hubble's infrared cameras",
       .source = "hstcal: pkg/wfc3/include/wf3dq.h; stsynphot: appendix B",
       .cards = {{"TELESCOP", "HST"}, {"DETECTOR", "IR"}},
       // Hot and warm pixels, blobs, and cosmic rays that the fit of the ramp has left out.
       .masks = {{~(bit(4) | bit(6) | bit(9) | bit(13))}},
       .filters = split("f222m f237m f240m", " "),
       .nanometres = 10},
      {.name = "Hubble",
       .source = "hstcal: acsdq.h and wf3dq.h; drizzlepac: its final_bits and its output names",
       .cards = {{"TELESCOP", "HST"}},
       .masks = {{~(bit(4) | bit(6))}}},  // Stable hot and warm pixels are calibrated.
      {.name = "Drizzled mosaics",
       .source = "drizzlepac: its output names",
       .files = {"*[-_.]dr[zc][-_.]*", "hlsp_*"},
       .words = roles({{kScience, "drz drc"}, {kOther, "context exp"}})},

      {.name = "Dark Energy Survey",
       .source = "The header of its masks; pixcorrect: coadd_prepare.py",
       .cards = {{"EXTNAME", "MSK"}},
       // STAR, SUSPECT, FIXED, NEAREDGE and TAPEBUMP are only warnings.
       .masks = {{.bad = ~(bit(5) | bit(11) | bit(12) | bit(13) | bit(14)), .certain = false}}},
      {.name = "Pan-STARRS",
       .source = "PS1 archive: Pixel flags, and Stack images; the card MASK.VALUE",
       .files = {"*.stk.*"},
       .cards = {{"FPA.FILTER", "?*"}},
       // The bits below SUSPECT, cosmic rays and CONV.BAD.
       .masks = {{.bad = 0x7f | bit(8) | bit(13), .certain = false}},
       .words = roles({{kOther, "exp expwt num"}})},
      {.name = "KiDS",
       .source = "KiDS DR4: Data format",
       .files = {"KiDS_*"},
       .words = roles({{kWeight, "wei"}})}};
}

}  // namespace

bool matches_pattern(const std::string& text, const std::string& pattern) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

bool Survey::names_file(const std::string& file_name) const {
  return std::ranges::any_of(
      files, [&](const std::string& pattern) { return matches_pattern(file_name, pattern); });
}

bool Survey::has_hdu(const Path& file, const FitsHeader& header, Role its_role) const {
  const auto holds = [&](const auto& card) {
    return matches_pattern(header.text(card.first), card.second);
  };
  return role == its_role || names_file(file.filename()) ||
         (!cards.empty() && std::ranges::all_of(cards, holds));
}

std::span<const Survey> surveys() {
  static const std::vector<Survey> kAll = table_of_surveys();
  return kAll;
}

}  // namespace vqmorph::io
