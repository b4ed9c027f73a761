#include "vq/trace.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "kernels/code_words.hpp"
#include "nn/network.hpp"

namespace vqmorph {
namespace {

using Inputs = std::map<std::string, Value*>;

/// What the uses of a model have in common.
class Tracer {
 public:
  /// Makes room for a batch. If the model sees views, `views` says how many of each stamp and with
  /// what augmentation.
  Tracer(Tape& tape, const NetworkConfig& network, Index rows, Views views)
      : tape_(&tape), network_(&network) {
    const StampShape stamp = network.stamp;
    trace.batch = {rows, tape.zeros<float>(rows * stamp.count())};
    Value* first = given_["stamp"] = &raw({stamp.side, stamp.bands}, trace.batch.stamps);
    if (const Index count = std::ssize(network.numbers); count > 0) {
      trace.batch.numbers = tape.zeros<float>(rows * count);
      given_["numbers"] = &raw({1, count}, trace.batch.numbers);
    }
    if (network.view_side > 0) {
      views.stamps = trace.batch.stamps;
      views.stamp_side = stamp.side;
      views.bands = stamp.bands;
      views.side = network.view_side;
      views.local_contrast = network.local_contrast;
      const MapShape shape{views.side, views.channels()};
      views.views = tape.tensor(rows * views.copies * shape.count());
      first = &tape.keep({shape, views.views, views.copies});
      tape.forward("batch/views", views, first);
    }
    seen_ = first;
  }

  /// Its output has one map for each galaxy.
  Value& apply(const std::string& part, Value& input, Mode mode, Inputs others = {}) {
    if (!network_->parts.contains(part)) {
      fail<InvalidOption>("it has no {}", part);
    }
    others["input"] = &input;
    Value& output = apply_network(*tape_, part, network_->parts.at(part), others, mode);
    if (output.views > 1) {
      fail<InvalidOption>(
          "the {} leaves {} views of each galaxy; average them with mean_of_views, rings or "
          "global_pool",
          part, output.views);
    }
    return output;
  }

  Value& features(Mode mode) {
    return *(trace.features = &apply("backbone", *seen_, mode, given_));
  }

  Value& predictions(Mode mode) {
    Value& logits = apply("predictor", *trace.features, mode, numbers());
    if (logits.shape.count() != std::ssize(network_->outputs)) {
      fail<InvalidOption>("the predictor gives {} numbers, and 'outputs' has {} names",
                          logits.shape.count(), network_->outputs.size());
    }
    return logits;
  }

  /// Gives what the decoder reads. Only the encoder and the quantiser can learn.
  Value& encode(Mode mode) {
    const Mode others = mode == Mode::kTraining ? Mode::kFixed : mode;
    Value& input = network_->taught() ? features(others) : *seen_;
    Inputs inputs = given_;
    if (network_->has_colour()) {
      inputs["colour"] = &apply("colour", *given_["stamp"], others);
    }
    trace.latents = &apply("encoder", input, mode, inputs);
    if (!network_->quantised()) {
      return *trace.latents;
    }
    trace.quantised =
        std::make_shared<Quantised>(blaming("the quantiser", [&] { return quantise(mode); }));
    return *trace.quantised->output;
  }

  void add_losses(const Json& list) {
#define VQ_ENTRY(name) {#name, name##_loss},
    static const std::map<std::string, Term (*)(const Loss&)> kTypes{VQ_EACH_LOSS(VQ_ENTRY)};
#undef VQ_ENTRY
    Objective& objective = trace.objective;
    if (objective.quantised = trace.quantised.get();
        trace.quantised && trace.quantised->loss_weight > 0) {
      objective.terms.push_back({.mean = trace.quantised->latent_error,
                                 .scale = trace.quantised->loss_weight,
                                 .name = "quantiser"});
    }
    std::set<std::string> types;
    for (const Json& entry : list) {
      blaming(fmt::format("loss {}", types.size() + 1), [&] {
        Options options(entry, tape_->variables);
        const Loss loss{*tape_, options, objective, options.real("weight", 0, 1e6, "1")};
        Term term = options.type_in(kTypes)(loss);
        options.finish();
        term.name = options.text("type");
        term.weight = loss.weight;
        if (!types.insert(term.name).second) {
          fail<InvalidOption>("{} is in the list twice", term.name);
        }
        if (term.mean.sums) {
          objective.terms.push_back(term);
        }
      });
    }
    if (std::ssize(objective.terms) > kMaxTerms) {
      fail<InvalidOption>("the loss has more than {} terms", kMaxTerms);
    }
    if (!list.empty() && !objective.errors) {
      fail<InvalidOption>("one of the losses must compare pixels, though its weight may be 0");
    }
  }

  Trace trace;

 private:
  Value& raw(MapShape shape, View<float> values) {
    return tape_->keep({.shape = shape, .tensor = as_tensor(values), .raw = true});
  }

  [[nodiscard]] Inputs numbers() const {
    Inputs only = given_;
    only.erase("stamp");
    return only;
  }

  Quantised quantise(Mode mode) {
    using Type = Quantised (*)(const Layer&);
#define VQ_ENTRY(name) {#name, name##_quantiser},
    static const std::map<std::string, Type> kTypes{VQ_EACH_QUANTISER(VQ_ENTRY)};
#undef VQ_ENTRY
    Options options(network_->parts.at("quantiser"), tape_->variables);
    Quantised result = options.type_in(kTypes)(
        {*tape_, options, "quantiser", {trace.latents}, mode, Initialiser::kSonnet});
    options.finish();
    if (const Index positions = result.codes.size / trace.batch.rows;
        positions > CodeWords::kMaxPositions) {
      fail<InvalidOption>("from latents of {} it makes codes of {} positions, over the limit of {}",
                          trace.latents->shape.text(), positions, CodeWords::kMaxPositions);
    }
    return result;
  }

  Tape* tape_;
  const NetworkConfig* network_;
  Inputs given_;
  Value* seen_;  ///< The stamps, or their views.
};

Views random_views(const Tape& tape, const TrainConfig& config) {
  return {.augmentation = config.losses.augmentation,
          .seed = hash_combine(config.seed, "views"),
          .state = tape.state};
}

}  // namespace

void Batch::load(Backend& backend, const Examples& examples,
                 std::span<const std::int32_t> chosen) const {
  for (const auto& [to, from] : {std::pair(stamps, examples.stamps),
                                 {numbers, examples.numbers},
                                 {targets, examples.targets}}) {
    const Index each = to.size / rows;
    std::vector<float> host(to.size);
    for (Index i = 0; i < rows; ++i) {
      std::ranges::copy(from.subspan(chosen[i % chosen.size()] * each, each),
                        host.begin() + i * each);
    }
    if (to) {
      backend.upload(to, host);
    }
  }
}

Variables variables_of(const NetworkConfig& network, const Losses& losses) {
  Variables variables;
  const auto set = [&](const char* name, auto value) {
    variables.values[name] = static_cast<double>(value);
  };
  set("side", network.stamp.side);
  set("bands", network.stamp.bands);
  set("has_colour", network.has_colour());
  set("outputs", network.outputs.size());
  set("width", network.width);
  set("residual_width", network.residual_width);
  set("residual_blocks", network.residual_blocks);
  set("code_dim", network.code_dim);
  set("codebook", network.codebook);
  set("backbone_width", network.backbone_width);
  set("learn_projection", network.learn_projection);
  set("reconstruction_weight", losses.reconstruction_weight);
  set("commitment", losses.commitment);
  set("lambda", losses.lambda);
  set("silhouette_start", losses.silhouette_start);
  set("silhouette_gradient", losses.silhouette_gradient);
  set("temperature", losses.temperature);
  set("ema", losses.ema);
  set("ema_decay", losses.ema_decay);
  set("revive", losses.revive);
  set("pair_weight", losses.pair_weight);
  set("pair_temperature", losses.pair_temperature);
  return variables;
}

Trace trace_encoding(Tape& tape, const NetworkConfig& network, Index batch) {
  Tracer tracer(tape, network, batch, {.copies = network.views});
  tracer.encode(Mode::kEncoding);
  Trace& trace = tracer.trace;
  if (network.taught()) {
    trace.logits = &tracer.predictions(Mode::kEncoding);
    trace.whitened = &tracer.apply("novelty", *trace.features, Mode::kEncoding);
  }
  return trace;
}

Trace trace_training(Tape& tape, const NetworkConfig& network, const TrainConfig& training,
                     double variance) {
  Tracer tracer(tape, network, network.copies() * training.schedule.batch,
                random_views(tape, training));
  Value& code = tracer.encode(Mode::kTraining);
  Objective& objective = tracer.trace.objective;
  objective = {&tracer.apply("decoder", code, Mode::kTraining), tracer.trace.batch.stamps,
               variance};
  if (const MapShape stamp{network.stamp.side, network.stamp.bands};
      objective.output->shape != stamp) {
    fail<InvalidOption>(
        "layer {}: its output is {}, and the decoder must draw a stamp, which is {}",
        tape.layers.back().layer, objective.output->shape.text(), stamp.text());
  }
  if (network.parts.contains("head")) {
    objective.head = &tracer.apply("head", code, Mode::kTraining);
  }
  tracer.add_losses(training.losses.list);
  return tracer.trace;
}

Trace trace_teaching(Tape& tape, const NetworkConfig& network, const TrainConfig& training) {
  Tracer tracer(tape, network, training.schedule.batch, random_views(tape, training));
  tracer.features(Mode::kTraining);
  Value& logits = tracer.predictions(Mode::kTraining);
  Trace& trace = tracer.trace;
  trace.batch.targets = tape.zeros<float>(logits.tensor.size);
  trace.objective = {&logits, trace.batch.targets};
  tracer.add_losses(Json::array({{{"type", "cross_entropy"}}}));
  return trace;
}

}  // namespace vqmorph
