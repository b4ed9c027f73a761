#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vqmorph::test {

/// Gives any bytes to one of the parsers that are our own, which the first of them chooses. Returns
/// whether it accepted them. Writes files in the working folder.
bool parse_anything(std::string_view bytes);

/// Inputs that are accepted, for a fuzzer to start from.
std::vector<std::string> fuzzing_seeds();

}  // namespace vqmorph::test
