#pragma once

#include <map>
#include <string>

#include "nn/layer.hpp"

namespace vqmorph {

/// Writes on the tape the network that `description` gives, as docs/research.md lays down, and
/// gives its last layer's output. The first layer reads the input named "input", unless it says
/// otherwise. A fault in the description is an InvalidOption that names the layer.
Value& apply_network(Tape& tape, const std::string& name, const Json& description,
                     const std::map<std::string, Value*>& inputs, Mode mode);

}  // namespace vqmorph
