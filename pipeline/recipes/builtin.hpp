#pragma once

#include <string_view>

namespace vqmorph {

/// The bytes of models/builtin.h5.
std::string_view builtin_model_bytes();

/// For the end of a message. If the checksum is of an earlier builtin model, how to get that.
std::string_view advice_on_model(std::string_view checksum);

}  // namespace vqmorph
