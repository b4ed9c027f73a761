#include "vq/quantisers/codebook.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/random.hpp"

namespace vqmorph {
namespace {

/// As in Sonnet: uniform, with vectors of about unit length.
void draw_uniform(std::span<float> values, Index dim, Random random) {
  const double limit = std::sqrt(3.0 / static_cast<double>(dim));
  std::ranges::generate(values, [&] { return static_cast<float>(random.uniform(-limit, limit)); });
}

/// The corners of a cube, so that at first a code is the signs of its latent's numbers. If the cube
/// has too few corners, all the vectors are random.
void draw_corners(std::span<float> values, Index dim, Random random) {
  constexpr double kMeanMagnitude = 0.8;  // Of a unit normal.
  const auto bits = static_cast<Index>(std::bit_width(values.size() / dim - 1));
  for (Index i = 0; i < std::ssize(values); ++i) {
    const bool set =
        (static_cast<std::uint64_t>(i / dim) >> static_cast<unsigned>(i % dim % bits)) % 2 == 1;
    const double corner = set ? kMeanMagnitude : -kMeanMagnitude;
    values[i] = static_cast<float>(bits <= dim ? corner : random.normal());
  }
}

}  // namespace

Normalise to_unit_length(Index dim, Tensor input, Tensor output) {
  const auto length = static_cast<float>(dim);
  return {dim, input, output, {}, 1 / std::sqrt(length), 1e-12F / length};
}

Codebooks::Codebooks(Tape& tape, Options& options, Value& latents)
    : tape_(&tape),
      latents_(&latents),
      size_(options.whole("codebook", 2, kMaxCodebook, "codebook")),
      commitment_(static_cast<float>(options.real("commitment", 0, 1e6, "commitment"))),
      ema_(options.flag("ema", "ema")),
      ema_decay_(static_cast<float>(options.real("ema_decay", 0, 0.99999, "ema_decay"))),
      revive_(options.flag("revive", "revive")),
      rotation_(options.choice("gradient", {"straight_through", "rotation"}) == 1),
      corners_(options.choice("start", {"uniform", "corners"}) == 1) {}

Codebooks::Stage Codebooks::add_stage(Tensor input, Tensor quantised, View<float> errors,
                                      const Value& output, bool unit) {
  Tape& tape = *tape_;
  const Index dim = latents_->shape.channels;
  const std::string name =
      names_.empty() ? std::string(kCodebook) : fmt::format("{}{}", kCodebook, names_.size() + 1);
  names_.push_back(name);
  unit_ = unit;
  const auto fill = [=, draw = corners_ ? draw_corners : draw_uniform](std::span<float> values,
                                                                       std::uint64_t seed) {
    draw(values, dim, Random(hash_combine(seed, name)));
  };
  const Parameter vectors = tape.parameter({name, {size_, dim}, fill});
  View<float> searched = vectors.master;
  if (unit) {
    searched = tape.zeros<float>(searched.size);
    tape.forward("quantiser/forward",
                 to_unit_length(dim, as_tensor(vectors.master), as_tensor(searched)));
  }
  const View<Code> codes = tape.zeros<Code>(errors.size);
  tape.forward("quantiser/forward", Quantise{input, searched, dim, codes, quantised, errors});
  const LearnCodebook learn{input,
                            vectors.master,
                            dim,
                            codes,
                            tape.state,
                            vectors.gradient,
                            tape.zeros<std::int32_t>(size_),
                            ema_ ? tape.running_array(size_) : View<float>(),
                            ema_decay_,
                            revive_};
  // It is written first so that it runs last: it may move the vectors that gradients refer to.
  tape.on_the_way_back([&tape, learn] { tape.defer("quantiser/weight_gradient", learn); });
  tape.on_gradient(output, [=, &tape, rules = *this](Tensor gradient) {
    tape.give(*rules.latents_, "quantiser/input_gradient", [&](Tensor to) {
      return StraightThrough{input,      searched, dim, codes, rules.commitment_,
                             tape.state, gradient, to,  {},    rules.rotation_};
    });
  });
  return {codes, searched};
}

Quantised Codebooks::result(Value& output, View<Code> codes, View<const float> errors) const {
  const Index dim = latents_->shape.channels;
  const auto vectors = [names = names_, unit = unit_, dim](const Weights& weights) {
    std::vector<float> all;
    for (const std::string& name : names) {
      std::ranges::copy(std::ranges::find(weights, name, &NamedArray::name)->values,
                        std::back_inserter(all));
    }
    for (auto row = all.begin(); unit && row != all.end(); row += dim) {
      const float length = std::sqrt(std::inner_product(row, row + dim, row, 1e-12F));
      std::transform(row, row + dim, row, [=](float value) { return value / length; });
    }
    return all;
  };
  return {.output = &output,
          .codes = codes,
          .codebook = size_,
          .stages = std::ssize(names_),
          .latent_error = {errors, errors.size * dim},
          .loss_weight = static_cast<double>(names_.size()) * (commitment_ + (ema_ ? 0.0 : 1.0)),
          .vectors = vectors,
          .compared = latents_};
}

}  // namespace vqmorph
