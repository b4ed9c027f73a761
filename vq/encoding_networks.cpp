#include "vq/encoding_networks.hpp"

#include "vq/architecture.hpp"

namespace vqmorph {
namespace {

FeatureMap stamps_as(Dtype type, Arena& arena, Program& program, MapShape shape,
                     View<float> stamps) {
  // A convolution takes one channel as it is. Others are copied even in fp32, so that the GPU's
  // trial finds the same operations on both sides.
  if (shape.channels == 1) {
    return {shape, as_tensor(stamps)};
  }
  const FeatureMap input = make_map(arena, shape, stamps.size / shape.count(), type, false);
  program.add("batch/round", Pointwise{as_tensor(stamps), input.value});
  return input;
}

}  // namespace

FeatureMap plan_input(Arena& arena, Program& program, const NetworkConfig& config,
                      View<float> stamps, Dtype type, Views views) {
  const ModelFamily& model = *config.model;
  const MapShape shape = (config.taught() ? model.backbone : model.encoder)(config).input;
  if (!model.sees_views) {
    return stamps_as(type, arena, program, shape, stamps);
  }
  const FeatureMap input =
      make_map(arena, shape, stamps.size / config.stamp.count() * views.copies, type, false);
  views.stamps = stamps;
  views.stamp_side = config.stamp.side;
  views.bands = config.stamp.bands;
  views.side = shape.size;
  views.local_contrast = config.local_contrast;
  views.views = input.value;
  program.add("batch/views", views);
  return input;
}

EncodingNetworks::EncodingNetworks(Arena& arena, Program& program, const NetworkConfig& config,
                                   const Parameters& parameters, View<float> stamps,
                                   const Views& views)
    : encoder([&] {
        const bool training = static_cast<bool>(views.state);
        const auto as_used = [&](ModelFamily::Part part) {
          return training ? part(config) : for_encoding(part(config), config.views);
        };
        FeatureMap input = plan_input(arena, program, config, stamps, parameters.type(), views);
        if (config.taught()) {
          backbone.emplace(arena, as_used(config.model->backbone), parameters, input, training);
          backbone->add_forward(program);
          input = {backbone->output().shape, backbone->output().value};
        }
        if (config.has_colour()) {
          const Architecture rings = config.model->colour(config);
          colour.emplace(arena, rings, parameters,
                         stamps_as(parameters.type(), arena, program, rings.input, stamps),
                         training);
          colour->add_forward(program);
        }
        return Network(arena, as_used(config.model->encoder), parameters, input, training);
      }()) {
  encoder.add_forward(program, colour ? colour->output().value : Tensor());
}

}  // namespace vqmorph
