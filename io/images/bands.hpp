#pragma once

#include <string>

#include "io/images/sources.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// "grz", "g,r,z" or "F606W F814W" as names.
Texts split_bands(const std::string& text, Index count);

/// Whether `name` is `band`, or has it as a word: DES-R and "r DECam" are both r.
bool is_band(const std::string& name, const std::string& band);

/// What `options` asks for where bands have names.
std::string wanted_band(const ReadOptions& options);

/// The plane to read among `count`. `names` is empty or has one for each. Throws, naming the
/// option, if that is not settled.
Index choose_band(const std::string& file, const Texts& names, Index count,
                  const ReadOptions& options);

/// The same among a picture's red, green and blue. Surveys put their middle band, r, in green.
Index choose_colour(const std::string& file, ReadOptions options);

}  // namespace vqmorph::io
