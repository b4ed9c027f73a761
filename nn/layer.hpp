// A kind of layer is one function. It reads its options, checks its inputs, declares its weights,
// writes its operations on the tape, and gives its output. layers/list.hpp names them all.
#pragma once

#include <cstdint>

#include "nn/tape.hpp"

namespace vqmorph {

inline constexpr Index kMaxChannels = Index{1} << 16;
inline constexpr Index kMaxSide = 1024;

enum class Mode : std::uint8_t {
  kTraining,
  kFixed,     ///< It does not learn, though its weights may be replaced.
  kEncoding,  ///< Its weights will not change once it is planned.
};

/// The paper's models start as they do in the libraries that its authors used.
enum class Initialiser : std::uint8_t {
  kSonnet,  ///< A normal of deviation 1 / sqrt(fan in), cut at two deviations.
  kKeras,   ///< Uniform within sqrt(6 / (fan in + fan out)).
  kHe,  ///< A normal of deviation sqrt(2 / fan in), which keeps the signal's size through ReLUs.
};

struct Layer {
  Tape& tape;
  Options& options;
  std::string name;  ///< NETWORK.LAYER
  std::vector<Value*> inputs;
  Mode mode;
  Initialiser initialiser;

  /// Throws unless there is just one.
  [[nodiscard]] Value& raw_input() const {
    if (inputs.size() != 1) {
      fail<InvalidOption>("it takes one input, and 'from' names {}", inputs.size());
    }
    return *inputs.front();
  }
  /// The same, in the activations' type.
  [[nodiscard]] Value& input() const { return tape.rounded(raw_input()); }

  /// For a layer with weights: whether they learn.
  [[nodiscard]] bool learns() const {
    return options.flag("learns", "1") && mode == Mode::kTraining;
  }

  [[nodiscard]] std::string forward() const { return name + "/forward"; }
  [[nodiscard]] std::string backward() const { return name + "/input_gradient"; }
};

// Pieces that several layers share.

/// The weights are NAME.weight (filters x kernel x kernel x channels) and NAME.bias.
Value& convolve(const Layer& layer, const std::string& name, Value& input, ConvShape shape,
                bool transposed, MapShape output);

/// Each of `targets` pixels is a weighted sum of `sources` pixels in a row, which may be those of
/// several views. The weights are targets x sources. The output has one view.
Value& pool_by_weights(const Layer& layer, Value& input, Index sources, Index targets,
                       Index channels, MapShape output,
                       const std::function<std::vector<float>()>& weights);

/// As `how` says, whose tensors are left empty.
Value& normalise_rows(Tape& tape, const std::string& name, Value& input, Normalise how);

/// Rings x the pixels of `maps` maps. A ring's weights sum to one, and fall off linearly to its
/// neighbours' radii.
std::vector<float> ring_weights(Index side, Index rings, Index maps);

}  // namespace vqmorph
