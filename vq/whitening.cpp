#include "vq/whitening.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

#include "base/random.hpp"
#include "nn/layer.hpp"

namespace vqmorph {
namespace {

constexpr const char* kWhitening = "novelty.whitening";
constexpr const char* kProjection = "encoder.projection";
constexpr const char* kColourProjection = "colour.projection";
constexpr Index kColourRings = 5;

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Floats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A dense layer's.
Eigen::Map<Floats> array_of(Weights& weights, const std::string& name) {
  NamedArray& array = *std::ranges::find(weights, name, &NamedArray::name);
  return {array.values.data(), array.shape[0], std::ssize(array.values) / array.shape[0]};
}

/// To y = matrix (x - centre).
void set_layer(Weights& weights, const std::string& layer, const Matrix& matrix,
               const Vector& centre) {
  array_of(weights, layer + ".weight") = matrix.cast<float>();
  array_of(weights, layer + ".bias") = (-matrix * centre).cast<float>();
}

/// Random and fixed. It takes a unit vector to outputs with a mean square of one.
Matrix rotation(Index outputs, Index inputs, std::string_view name) {
  Random random(hash_combine(0, name));
  Matrix normals(std::max(outputs, inputs), inputs);
  std::generate_n(normals.data(), normals.size(), [&] { return random.normal(); });
  const Matrix columns =
      normals.householderQr().householderQ() * Matrix::Identity(normals.rows(), inputs);
  return columns.topRows(outputs) * std::sqrt(normals.rows());
}

void start_projection(Weights& weights) {
  // With none, a few features would drown the rest. With full whitening, noise would.
  constexpr double kWhiteness = 0.3;
  const Matrix whitening = array_of(weights, kWhitening + std::string(".weight")).cast<double>();
  const Vector bias = array_of(weights, kWhitening + std::string(".bias")).cast<double>();
  const Eigen::SelfAdjointEigenSolver<Matrix> solved(whitening);
  const auto power = [&](double exponent) -> Matrix {
    return solved.eigenvectors() *
           solved.eigenvalues().array().pow(exponent).matrix().asDiagonal() *
           solved.eigenvectors().transpose();
  };
  const double typical_length = power(kWhiteness - 1).norm();
  const Index outputs = array_of(weights, kProjection + std::string(".bias")).size();
  set_layer(weights, kProjection,
            rotation(outputs, whitening.rows(), kProjection) * power(kWhiteness) / typical_length,
            -power(-1) * bias);
}

void start_colour(Weights& weights, StampShape shape, std::span<const float> stamps) {
  constexpr double kLengthAgainstShape = 0.45;
  constexpr double kMinScatter =
      0.005;                        // Bands that are all alike must not have rounding magnified.
  constexpr Index kInnerRings = 3;  // The others hold more of the neighbours than of the galaxy.
  const Index pixels = shape.side * shape.side;
  const Index others = shape.bands - 1;
  Matrix differences = Matrix::Zero(kInnerRings * others, kColourRings * shape.bands);
  for (Index i = 0; i < differences.rows(); ++i) {
    differences(i, i / others * shape.bands) = -1;
    differences(i, i / others * shape.bands + 1 + i % others) = 1;
  }
  const std::vector<float> rings = ring_weights(shape.side, kColourRings, 1);
  Matrix means(differences.cols(), std::ssize(stamps) / shape.count());
  for (Index i = 0; i < means.cols(); ++i) {
    const Floats each = Eigen::Map<const Floats>(rings.data(), kColourRings, pixels) *
                        Eigen::Map<const Floats>(&stamps[i * shape.count()], pixels, shape.bands);
    means.col(i) = each.reshaped<Eigen::RowMajor>().cast<double>();
  }
  const Vector centre = means.rowwise().mean();
  // The median, so that a few saturated stars do not set the scale.
  Vector lengths = (differences * (means.colwise() - centre)).colwise().norm();
  std::nth_element(lengths.begin(), lengths.begin() + lengths.size() / 2, lengths.end());
  const Index outputs = array_of(weights, kColourProjection + std::string(".bias")).size();
  set_layer(weights, kColourProjection,
            rotation(outputs, differences.rows(), kColourProjection) * differences *
                (kLengthAgainstShape / std::max(lengths[lengths.size() / 2], kMinScatter)),
            centre);
}

}  // namespace

void require_solvable(const NetworkConfig& network, const Outline& outline) {
  const auto layers_of = [&](std::string_view part) {
    std::vector<Outline::LayerShape> layers;
    std::ranges::copy_if(outline.layers, std::back_inserter(layers),
                         [&](const auto& layer) { return part_with(layer.name) == part; });
    return layers;
  };
  if (!network.taught()) {
    for (const char* part : {"predictor", "novelty", "colour"}) {
      if (network.parts.contains(part)) {
        fail<InvalidOption>("it has a {} network, and no backbone for that to go with", part);
      }
    }
    return;
  }
  if (const auto layers = layers_of("novelty");
      layers.size() != 1 || layers[0].name != kWhitening || layers[0].type != "dense" ||
      layers[0].output.count() != layers_of("backbone").back().output.count()) {
    fail<InvalidOption>(
        "the novelty network must be one dense layer called whitening, with as many outputs as the "
        "backbone");
  }
  if (const auto layers = layers_of("colour");
      !layers.empty() && (layers.size() != 2 || layers[0].type != "rings" ||
                          layers[0].output.count() != kColourRings * network.stamp.bands ||
                          layers[1].name != kColourProjection || layers[1].type != "dense")) {
    fail<InvalidOption>(
        "the colour network must be {} rings, and then a dense layer called projection",
        kColourRings);
  }
}

void fit_whitening(Weights& weights, std::span<const float> features) {
  constexpr double kRidge = 0.01;  // Of the mean variance. Some features hardly vary.
  const Index size = array_of(weights, kWhitening + std::string(".bias")).size();
  Matrix rows =
      Eigen::Map<const Floats>(features.data(), std::ssize(features) / size, size).cast<double>();
  const Vector centre = rows.colwise().mean();
  rows.rowwise() -= centre.transpose();
  Matrix covariance = rows.transpose() * rows / rows.rows();
  covariance.diagonal().array() += kRidge * covariance.diagonal().mean() + 1e-12;
  const Matrix whitening = Eigen::SelfAdjointEigenSolver<Matrix>(covariance).operatorInverseSqrt();
  Vector distances = (rows * whitening).rowwise().norm() / std::sqrt(size);
  std::nth_element(distances.begin(), distances.begin() + distances.size() / 2, distances.end());
  set_layer(weights, kWhitening, whitening / std::max(distances[distances.size() / 2], 1e-6),
            centre);
}

Weights starting_weights(const NetworkConfig& network, std::uint64_t seed, const Weights& taught,
                         std::span<const float> stamps) {
  Weights weights = initial_weights(network, seed);
  for (NamedArray& array : weights) {
    if (std::ranges::count(kTaughtParts, part_with(array.name)) == 0) {
      continue;
    }
    const auto known = std::ranges::find(taught, array.name, &NamedArray::name);
    if (known == taught.end() || known->shape != array.shape) {
      fail("{} was taught with another shape than it has for these images", array.name);
    }
    array.values = known->values;
  }
  const Index features = array_of(weights, kWhitening + std::string(".bias")).size();
  if (const auto found =
          std::ranges::find(weights, kProjection + std::string(".weight"), &NamedArray::name);
      found != weights.end() &&
      found->shape == std::vector<Index>{found->shape[0], 1, 1, features}) {
    start_projection(weights);
  }
  if (network.has_colour()) {
    start_colour(weights, network.stamp, stamps);
  }
  return weights;
}

}  // namespace vqmorph
