// The names of bands, and the choice among them.
#pragma once

#include <optional>
#include <string>

#include "io/images/sources.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

class FitsHeader;

/// "grz", "g,r,z" or "F606W F814W" as names.
Texts split_bands(const std::string& text, Index count);

/// Whether `name` is `band`, or has it as a word: DES-R, "r DECam", r' and rband are all r.
bool is_band(const std::string& name, const std::string& band);

/// In micrometres, roughly, if `word` is a band that we know.
std::optional<double> wavelength_of(const std::string& word);

/// The same for all spellings of one band: the word of `name` that we know, or else all of it.
std::string plain_band(const std::string& name);

/// What the header says; empty if nothing.
std::string band_of(const FitsHeader& header);

/// What `options` asks for where bands have names, in the user's order.
Texts named_bands(const ReadOptions& options);
/// The same with r or green first, if it is among them. The first decides a galaxy's geometry.
Texts wanted_bands(const ReadOptions& options);

struct BandChoice {
  std::vector<Index> wanted{0};  ///< As `wanted_bands`.
  std::vector<Index> colours{};  ///< To show as red, green and blue; or none.
};

/// Among `count` planes. `names` is empty or has one for each. Throws, naming the option, if the
/// choice is not settled. With one plane that is a BadFile, since other files may have the band.
BandChoice choose_bands(const std::string& file, const Texts& names, Index count,
                        const ReadOptions& options, bool with_colours = false);

/// The same among a picture's red, green and blue. Surveys put their middle band, r, in green.
BandChoice choose_channels(const std::string& file, ReadOptions options, bool with_colours);

/// The first wanted band that none of `names` is, if any. Numbers count as names of planes.
std::optional<std::string> missing_band(const Texts& names, const ReadOptions& options);

}  // namespace vqmorph::io
