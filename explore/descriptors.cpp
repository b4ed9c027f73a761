#include "explore/descriptors.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "explore/principal_axes.hpp"

namespace vqmorph {
namespace {

using Space = DescriptorSpace;

/// The root mean square length of each part. The code's is 1.
constexpr double kTraitWeight = 0.9;
constexpr double kMeasurementWeight = 0.7;

enum class Scale : std::uint8_t { kLogit, kLinear, kLogarithm };

struct Property {
  const char* column;
  Scale scale = Scale::kLinear;
};

/// Stored trees fix this order. Size and flux are left out: they tell of the survey.
constexpr std::array<Property, Space::kTraits + Space::kMeasurements> kProperties{
    {{"p_late", Scale::kLogit},
     {"p_edge_on", Scale::kLogit},
     {"p_bar", Scale::kLogit},
     {"p_ring", Scale::kLogit},
     {"p_merger", Scale::kLogit},
     {"p_disturbed", Scale::kLogit},
     {"p_spiral", Scale::kLogit},
     {"p_irregular", Scale::kLogit},
     {"p_dust_lane", Scale::kLogit},
     {"stage"},
     {"bulge"},
     {"flattening"},
     {"open_arms"},
     {"concentration"},
     {"asymmetry"},
     {"smoothness"},
     {"gini"},
     {"m20"},
     {"axis_ratio"},
     {"sersic_index", Scale::kLogarithm}}};

float on_scale(double value, Scale scale) {
  // Without it, a probability of 0.001 would be as far from 0.01 as 0.1 is from 0.5.
  constexpr float kSoftening = 0.1F;
  const auto x = static_cast<float>(value);
  if (scale == Scale::kLogit) {
    return std::log((x + kSoftening) / (1 - x + kSoftening));
  }
  return scale == Scale::kLogarithm ? std::log(x) : x;
}

/// A measurement's tails are mostly failures, and are clipped. A trait's are the rare galaxies.
std::array<float, Space::kScalingLength> fit_scaling(const io::Table& table, Index number) {
  constexpr double kMinDeviation = 0.01;
  const bool trait = number < Space::kTraits;
  const Property& property = kProperties.at(number);
  std::vector<float> values;
  if (const auto* cells = io::find_cells<io::Reals>(table, property.column)) {
    std::ranges::transform(*cells, std::back_inserter(values),
                           [&](double cell) { return on_scale(cell, property.scale); });
  }
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty()) {
    return {};
  }
  std::ranges::sort(values);
  const float low = trait ? -100 : values[values.size() / 50];
  const float high = trait ? 100 : values[values.size() - 1 - values.size() / 50];
  double sum = 0;
  double squares = 0;
  for (const float value : values) {
    const double kept = std::clamp(value, low, high);
    sum += kept;
    squares += kept * kept;
  }
  const auto count = static_cast<double>(values.size());
  const double deviation = std::sqrt(std::max(squares / count - std::pow(sum / count, 2), 0.0));
  const double weight = trait ? kTraitWeight / std::sqrt(Space::kTraits)
                              : kMeasurementWeight / std::sqrt(Space::kMeasurements);
  return {low, high, static_cast<float>(sum / count),
          static_cast<float>(weight / std::max(deviation, kMinDeviation))};
}

void normalise(std::span<float> vector) {
  const float length =
      std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.F));
  for (float& value : vector) {
    value = length > 0 ? value / length : 0;
  }
}

}  // namespace

Descriptors Descriptors::select(std::span<const Index> chosen) const {
  Descriptors result{length};
  for (const Index i : chosen) {
    result.values.insert(result.values.end(), row(i).begin(), row(i).end());
  }
  return result;
}

std::vector<float> Descriptors::along(std::span<const float> direction) const {
  std::vector<float> products(rows());
#pragma omp parallel for if (products.size() > 4096)
  for (Index i = 0; i < std::ssize(products); ++i) {
    products[i] = std::transform_reduce(direction.begin(), direction.end(), row(i).begin(), 0.F);
  }
  return products;
}

DescriptorSpace DescriptorSpace::fit(const io::CodesFile& sample, bool with_measurements) {
  const Index codes = std::clamp<Index>(
      std::max<Index>(sample.codebook, std::ranges::max(sample.codes.values) + 1), 1, kMaxAlphabet);
  Space space{sample.codes.positions,
              static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(codes)))};
  space.axes = one_hot_axes(sample.codes, space.alphabet, kCodeAxes);
  for (Index i = 0; i < kTraits + (with_measurements ? kMeasurements : 0); ++i) {
    std::ranges::copy(fit_scaling(sample.measurements, i), std::back_inserter(space.scalings));
  }
  return space;
}

Descriptors DescriptorSpace::describe(const io::CodesFile& galaxies) const {
  std::vector<const io::Reals*> columns;
  for (const Property& property : std::span(kProperties).first(length() - kCodeAxes)) {
    columns.push_back(io::find_cells<io::Reals>(galaxies.measurements, property.column));
  }
  Descriptors result{length(), std::vector<float>(galaxies.codes.rows() * length())};
#pragma omp parallel for
  for (Index row = 0; row < galaxies.codes.rows(); ++row) {
    std::array<float, kCodeAxes> sums{};
    for (Index p = 0; const Code code : galaxies.codes.row(row)) {
      const float* axis = &axes[(p++ * alphabet + (code & (alphabet - 1))) * kCodeAxes];
      std::ranges::transform(sums, std::span(axis, sums.size()), sums.begin(), std::plus());
    }
    float* rest = std::ranges::copy(sums, &result.values[row * result.length]).out;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const float* scaling = &scalings[i * kScalingLength];
      const float value =
          columns[i] == nullptr ? NAN : on_scale((*columns[i])[row], kProperties.at(i).scale);
      rest[i] = std::isfinite(value)
                    ? (std::clamp(value, scaling[0], scaling[1]) - scaling[2]) * scaling[3]
                    : 0;
    }
  }
  return result;
}

Descriptors DescriptorSpace::directions(const io::CodesFile& galaxies) const {
  Descriptors result = describe(galaxies);
#pragma omp parallel for
  for (Index row = 0; row < result.rows(); ++row) {
    normalise(std::span(result.values).subspan(row * result.length, result.length));
  }
  return result;
}

std::vector<float> query_direction(const Descriptors& examples, const Descriptors& unlike) {
  constexpr float kUnlikeWeight = -0.25F;
  std::vector<float> query(examples.length);
  for (const auto& [group, weight] :
       {std::pair(&examples, 1.F), std::pair(&unlike, kUnlikeWeight)}) {
    for (std::size_t i = 0; i < group->values.size(); ++i) {
      query[i % query.size()] += weight * group->values[i] / static_cast<float>(group->rows());
    }
  }
  normalise(query);
  return query;
}

}  // namespace vqmorph
