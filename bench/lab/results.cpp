#include "bench/lab/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/arena.hpp"
#include "kernels/results.hpp"
#include "measure/structure.hpp"

namespace vqmorph::lab {
namespace {

using Numbers = Referee::Numbers;

constexpr double kSummed = 1e-3;
constexpr double kRoundedTo16Bits = 2e-2;

/// Calls visit(array) for each that the operation may write.
void for_each_result(const OperationSpec& spec, const auto& visit) {
  for (const ResultArray& result : results_of(spec)) {
    std::visit(visit, result);
  }
  const auto visit_all = [&](const auto&... arrays) { (visit(arrays), ...); };
  if (const auto* adam = std::get_if<Adam>(&spec)) {
    visit_all(as_tensor(adam->weights), as_tensor(adam->mean), as_tensor(adam->variance),
              adam->rounded, adam->state);
  } else if (const auto* end = std::get_if<EndStep>(&spec)) {
    visit_all(end->history.slice(0, 1), end->state);
  } else if (const auto* tile = std::get_if<Hamming>(&spec)) {
    visit(tile->distances.slice(0, tile->rows * tile->columns));
  } else if (const auto* close = std::get_if<ClosePairs>(&spec)) {
    visit_all(close->count, close->pairs);
  } else if (const auto* stamps = std::get_if<Standardise>(&spec)) {
    visit_all(as_tensor(stamps->stamps), stamps->findings);
  } else if (const auto* measure = std::get_if<Measure>(&spec)) {
    visit(measure->structures);
  }
}

void append(std::vector<double>& all, const std::integral auto& number) { all.push_back(number); }
void append(std::vector<double>& all, const TrainState& state) {
  all.insert(all.end(), {1.0 * state.step, 1.0 * state.updates, 1.0 * state.overflow});
}
void append(std::vector<double>& all, const StepRecord& record) {
  all.insert(all.end(), {record.error, record.latent_error, record.perplexity});
  all.insert(all.end(), record.terms.begin(), record.terms.end());
}
void append(std::vector<double>& all, const ClosePair& pair) {
  all.insert(all.end(), {1.0 * pair.row, 1.0 * pair.column, static_cast<double>(pair.sum)});
}
void append(std::vector<double>& all, const Findings& found) {
  all.insert(all.end(),
             {found.moments.x, found.moments.y, found.moments.radius, found.moments.axis_ratio});
}
void append(std::vector<double>& all, const Structure& structure) {
  for (const Quantity& quantity : kQuantities) {
    all.push_back(std::asinh(structure.*quantity.value));
  }
}

std::vector<Numbers> read_results(Backend& backend, const OperationSpec& spec) {
  std::vector<Numbers> all;
  // A 16-bit convolution sums its gradient in fp32, but may round on the way.
  const auto* learn = std::get_if<WeightGradient>(&spec);
  const bool narrow = learn != nullptr && learn->coarse.type != Dtype::kF32;
  for_each_result(spec, [&]<class Array>(const Array& array) {
    if (!array) {
      return;
    }
    if constexpr (std::is_same_v<Array, Tensor>) {
      const std::vector<float> values = read_floats(backend, array);
      all.push_back({{values.begin(), values.end()},
                     narrow || array.type != Dtype::kF32 ? kRoundedTo16Bits : kSummed});
    } else {
      auto items = backend.download(array);
      using Item = decltype(items)::value_type;
      constexpr bool kPairs = std::is_same_v<Item, ClosePair>;
      if constexpr (kPairs) {  // They come in any order. Of too many, any may be kept.
        const auto count = static_cast<std::size_t>(all.back().values.front());
        items.resize(count <= items.size() ? count : 0);
        std::ranges::sort(items, {},
                          [](const ClosePair& pair) { return std::pair(pair.row, pair.column); });
      }
      constexpr bool kCodes = std::is_same_v<Item, Code>;
      Numbers& numbers = all.emplace_back();
      numbers.tolerance = std::is_integral_v<Item> || kPairs ? 0 : kSummed;
      if (numbers.codes = kCodes; kCodes) {
        numbers.tolerance = 0.01;  // Two vectors may be all but equally near.
      }
      for (const Item& item : items) {
        append(numbers.values, item);
      }
    }
  });
  return all;
}

double error_of(const Numbers& found, const Numbers& expected) {
  if (found.values.size() != expected.values.size()) {
    return 1;
  }
  double gaps = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.values.size(); ++i) {
    const double value = expected.values[i];
    const double gap =
        std::isnan(value) && std::isnan(found.values[i]) ? 0 : found.values[i] - value;
    gaps += expected.codes ? static_cast<double>(gap != 0) : gap * gap;
    size += expected.codes ? 1 : std::fmax(value * value, 0);
  }
  const double share = gaps / std::max(size, 1e-60);
  return expected.codes ? share : std::sqrt(share);
}

}  // namespace

Referee::Referee(Backend& backend, const OperationSpec& spec, const Operation& shipped)
    : backend_(&backend), spec_(spec) {
  for_each_result(spec, [&]<class Array>(const Array& array) {
    Index size = 0;
    if constexpr (std::is_same_v<Array, Tensor>) {
      size = array.bytes();
    } else {
      size = array.size * Index{sizeof(*array.data)};
    }
    if (array) {
      backend.copy(saved_.emplace_back(array.data, size).second.data(), array.data, size);
    }
  });
  shipped();
  expected_ = read_results(backend, spec);
  restore();
}

void Referee::restore() const {
  for (const auto& [place, contents] : saved_) {
    backend_->copy(place, contents.data(), std::ssize(contents));
  }
}

double Referee::bytes() const {
  double total = 0;
  for (const auto& [place, contents] : saved_) {
    total += static_cast<double>(contents.size());
  }
  return total;
}

std::string Referee::fault_of(const Operation& variant) const {
  restore();  // Planning may have written.
  variant();
  const std::vector<Numbers> found = read_results(*backend_, spec_);
  restore();
  double allowance = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double error = error_of(found[i], expected_[i]);
    if (const double limit = expected_[i].tolerance + allowance;
        std::isnan(error) || error > limit) {
      return fmt::format("result {} is out by {:.2g} (allowed: {:.2g})", i + 1, error, limit);
    }
    allowance +=
        expected_[i].codes ? 2 * std::sqrt(error) : 0;  // Other codes stand for other vectors.
  }
  return "";
}

}  // namespace vqmorph::lab
