#include "nn/network.hpp"

#include <algorithm>
#include <cctype>

#include "nn/layers/list.hpp"

namespace vqmorph {
namespace {

using LayerType = Value& (*)(const Layer&);

constexpr Index kMaxLayers = 1000;

const std::map<std::string, LayerType>& layer_types() {
#define VQ_ENTRY(name) {#name, name##_layer},
  static const std::map<std::string, LayerType> kAll{VQ_EACH_LAYER(VQ_ENTRY)};
#undef VQ_ENTRY
  return kAll;
}

/// A layer, or one of the network's inputs.
struct Node {
  std::string name;
  Value* output = nullptr;
  std::optional<Options> options{};
  std::vector<std::size_t> sources{};
  Index readers = 0;
};

/// Lays out a network's layers in a row, with repeats written out, and finds what each reads.
class Wiring {
 public:
  Wiring(std::string network, Variables& variables, const std::map<std::string, Value*>& inputs)
      : network_(std::move(network)), variables_(&variables), inputs_(std::ssize(inputs)) {
    for (const auto& [name, value] : inputs) {
      nodes.insert(name == "input" ? nodes.end() : nodes.begin(), {name, value});
    }
  }

  /// `round` stands for # in names, inside a repeat.
  // NOLINTNEXTLINE(misc-no-recursion): a repeat holds no other.
  void add_list(const Json* list, const std::string& round = "") {
    if (list == nullptr || !list->is_array()) {
      fail<InvalidOption>("{}: it needs 'layers', which is a list", network_);
    }
    for (const Json& entry : *list) {
      if (!round.empty() || !entry.contains("repeat")) {
        add_layer(entry, round);
        continue;
      }
      Options options(entry, *variables_);
      const Json* layers = options.find("layers");
      const Index count = blaming(network_, [&] {
        const Index given = options.whole("repeat", 0, kMaxLayers);
        options.finish();
        return given;
      });
      for (Index i = 1; i <= count; ++i) {
        add_list(layers, std::to_string(i));
      }
    }
  }

  [[nodiscard]] std::span<Node> layers() { return std::span(nodes).subspan(inputs_); }

  std::vector<Node> nodes;

 private:
  static std::string numbered(std::string name, const std::string& round) {
    const std::size_t sign = name.find('#');
    return sign == std::string::npos || round.empty() ? name : name.replace(sign, 1, round);
  }

  void add_layer(const Json& entry, const std::string& round) {
    const Index number = std::ssize(nodes) - inputs_ + 1;
    Node node;
    const bool wanted = blaming(fmt::format("layer {} of the {}", number, network_), [&] {
      if (number > kMaxLayers) {
        fail<InvalidOption>("a network has at most {} layers", kMaxLayers);
      }
      Options& options = node.options.emplace(entry, *variables_);
      node.name = numbered(options.text("name", fmt::format("layer{}", number)), round);
      if (node.name.empty() || !std::ranges::all_of(node.name, [](unsigned char letter) {
            return std::isalnum(letter) != 0 || letter == '_';
          })) {
        fail<InvalidOption>("its name, {}, must be of letters, digits and _", shown(node.name));
      }
      return options.flag("when", "1");
    });
    if (wanted) {
      blaming(fmt::format("layer {}.{}", network_, node.name), [&] { connect(node, round); });
      nodes.push_back(std::move(node));
    }
  }

  void connect(Node& node, const std::string& round) {
    if (std::ranges::count(nodes, node.name, &Node::name) > 0) {
      fail<InvalidOption>("that name is taken; in a repeat, # in a name stands for the round");
    }
    const Json* given = node.options->find("from");  // NOLINT(bugprone-unchecked-optional-access)
    const Json from = given != nullptr ? *given : Json(-1);
    for (const Json& source : from.is_array() ? from : Json::array({from})) {
      ++nodes[node.sources.emplace_back(place_of(source, round))].readers;
    }
  }

  [[nodiscard]] std::size_t place_of(const Json& source, const std::string& round) const {
    if (source.is_number_integer() && source.get<Index>() < 0 &&
        source.get<Index>() >= inputs_ - 1 - std::ssize(nodes)) {
      return std::ssize(nodes) + source.get<Index>();
    }
    const auto found =
        std::ranges::find(nodes, source.is_string() ? numbered(source, round) : "", &Node::name);
    if (found == nodes.end()) {
      fail<InvalidOption>("'from' has {}, which is no input and no earlier layer", shown(source));
    }
    return found - nodes.begin();
  }

  std::string network_;
  Variables* variables_;
  Index inputs_;
};

Value& apply_layer(Layer layer) {
  Value* output = &layer.options.type_in(layer_types())(layer);
  const std::vector<std::string> activations{"none", "relu", "gelu", "silu"};
  if (const Index chosen = layer.options.choice("activation", activations); chosen > 0) {
    layer.inputs = {output};
    output = &layer_types().at(activations[chosen])(layer);
  }
  layer.options.finish();
  if (output->shape.side > kMaxSide) {
    fail<InvalidOption>("its output's side is {}, over the limit of {}", output->shape.side,
                        kMaxSide);
  }
  layer.tape.layers.push_back({layer.name, layer.options.text("type"), output});
  return *output;
}

}  // namespace

Value& apply_network(Tape& tape, const std::string& name, const Json& description,
                     const std::map<std::string, Value*>& inputs, Mode mode) {
  const Json* list = nullptr;
  const auto initialiser = blaming(name, [&] {
    Options options(description, tape.variables);
    list = options.find("layers");
    const Index chosen = options.choice("initialiser", {"sonnet", "keras", "he"});
    options.finish();
    return static_cast<Initialiser>(chosen);
  });
  Wiring wiring(name, tape.variables, inputs);
  wiring.add_list(list);
  if (wiring.layers().empty()) {
    fail<InvalidOption>("{}: it has no layers", name);
  }
  ++wiring.nodes.back().readers;
  for (Node& node : wiring.layers()) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only inputs have none.
    Layer layer{tape, *node.options, fmt::format("{}.{}", name, node.name), {}, mode, initialiser};
    for (const std::size_t source : node.sources) {
      layer.inputs.push_back(wiring.nodes[source].output);
    }
    blaming("layer " + layer.name, [&] {
      if (node.readers == 0) {
        fail<InvalidOption>("no layer reads its output");
      }
      node.output = &apply_layer(layer);
    });
    // A layer that does nothing gives its input, which may have other readers.
    node.output->readers += node.readers - 1;
  }
  Value& output = *wiring.nodes.back().output;
  output.epilogue = nullptr;  // Any number of other parts may read it.
  output.dense.clear();
  return output;
}

}  // namespace vqmorph
