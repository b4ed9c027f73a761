#include "tests/conformance/reference_model.hpp"
#include "tests/support/stamps.hpp"

#include <span>

namespace vqmorph::test::reference {
namespace {

Numbers relu(const Numbers& values) { return epilogue(values, {}, {}, {}, true); }

}  // namespace

Model::Model(const Weights& weights, Index batch, Dtype storage)
    : batch_(batch), storage_(storage) {
  for (const NamedArray& array : weights) {
    values[array.name] = stored({array.values.begin(), array.values.end()});
    shapes_[array.name] = array.shape;
  }
}

Numbers Model::stored(Numbers numbers) const {
  const int bits = storage_ == Dtype::kBf16 ? 8 : 11;
  for (double& number : storage_ == Dtype::kF32 ? std::span<double>() : numbers) {
    int exponent = 0;
    const double mantissa = std::nearbyint(std::ldexp(std::frexp(number, &exponent), bits));
    number = std::ldexp(mantissa, exponent - bits);
  }
  return numbers;
}

Index Model::side_of(const Numbers& map, Index channels) const {
  return std::lround(std::sqrt(std::ssize(map) / (batch_ * channels)));
}

Numbers Model::down(const std::string& layer, const Numbers& input, Index stride, bool relu) const {
  const std::vector<Index>& w = shapes_.at(layer + ".weight");
  const ConvShape shape{batch_, side_of(input, w[3]), w[3], w[0], w[1], stride};
  return stored(epilogue(convolve(shape, input, values.at(layer + ".weight")),
                         values.at(layer + ".bias"), {}, {}, relu));
}

Numbers Model::up(const std::string& layer, const Numbers& input, Index stride, bool relu) const {
  const std::vector<Index>& w = shapes_.at(layer + ".weight");
  const ConvShape shape{batch_, stride * side_of(input, w[0]), w[3], w[0], w[1], stride};
  return stored(epilogue(convolve_transposed(shape, input, values.at(layer + ".weight")),
                         values.at(layer + ".bias"), {}, {}, relu));
}

Numbers Model::residual_stack(const std::string& half, Numbers h) const {
  for (const std::string block : {".residual1", ".residual2"}) {
    const Numbers hidden = down(half + block + "a", relu(h), 1, true);
    h = epilogue(down(half + block + "b", hidden, 1, false), {}, {}, h, false);
  }
  return relu(h);
}

Numbers Model::encode(const Numbers& images) const {
  Numbers h = down("encoder.down1", images, 2, true);
  h = down("encoder.down2", h, 2, true);
  h = down("encoder.down3", h, 2, true);
  h = residual_stack("encoder", down("encoder.mix", h, 1, false));
  return down("encoder.latent", h, 1, false);
}

Numbers Model::decode(const Numbers& quantised) const {
  Numbers h = residual_stack("decoder", down("decoder.mix", quantised, 1, false));
  h = up("decoder.up1", h, 2, true);
  h = up("decoder.up2", h, 2, true);
  return up("decoder.up3", h, 2, false);
}

Numbers Model::embed(const Numbers& views) const {
  Numbers h = down("encoder.down1", views, 2, true);
  h = down("encoder.mix", down("encoder.down2", h, 2, true), 1, true);
  const Index channels = std::ssize(h) / (batch_ * 64);
  Numbers rings;
  for (Index image = 0; image < batch_; ++image) {
    for (const double radius : {0.6, 1.8, 3.0}) {
      for (Index c = 0; c < channels; ++c) {
        double sum = 0;
        double weights = 0;
        for (int y = 0; y < 8; ++y) {
          for (int x = 0; x < 8; ++x) {
            const double weight =
                std::max(0.0, 1.2 - std::abs(std::hypot(x - 3.5, y - 3.5) - radius));
            sum += weight * h[((image * 8 + y) * 8 + x) * channels + c];
            weights += weight;
          }
        }
        rings.push_back(sum / weights);
      }
    }
  }
  return normalise(centre(down("encoder.projection", rings, 1, false), 256), 256);
}

Numbers Model::redraw(const Numbers& quantised) const {
  return up("decoder.up2", up("decoder.up1", down("decoder.map", quantised, 1, true), 2, true), 8,
            false);
}

Numbers Model::head(const Numbers& quantised) const {
  return normalise(down("head.point", down("head.hidden", quantised, 1, true), 1, false), 64);
}

Numbers Model::cae(const Numbers& images) const {
  const auto channels_of = [&](Index size, const Numbers& map) {
    return std::ssize(map) / (batch_ * size * size);
  };
  Numbers h = images;
  Index size = kStampSize;
  for (const std::string level : {"1", "2", "3", "4", "5"}) {
    h = down("encoder.conv" + level, h, 1, true);
    h = max_pool(h, size, channels_of(size, h));
    size /= 2;
  }
  for (const std::string layer : {"encoder.dense1", "encoder.dense2", "encoder.latent",
                                  "decoder.dense2", "decoder.dense1", "decoder.map"}) {
    h = down(layer, h, 1, layer != "encoder.latent");
  }
  for (const std::string level : {"5", "4", "3", "2", "1"}) {
    h = upsample(h, size, channels_of(size, h));
    size *= 2;
    h = level == "1" ? up("decoder.conv1", h, 1, false) : down("decoder.conv" + level, h, 1, true);
  }
  return h;
}

}  // namespace vqmorph::test::reference
