#pragma once

#include <string_view>

namespace vqmorph {

/// The bytes of models/builtin.h5.
std::string_view builtin_model_bytes();

}  // namespace vqmorph
