#include "tests/conformance/reference.hpp"

#include <array>
#include <limits>
#include <numeric>

namespace vqmorph::test::reference {
namespace {

/// Calls visit(fine, weight, coarse) with the offsets of each run of channels that meets a filter.
void for_each_product(const ConvShape& s, auto visit) {
  const Index side = s.size / s.stride;
  const Index pad = std::max<Index>(s.kernel - s.stride, 0) / 2;
  for (Index pixel = 0; pixel < s.batch * side * side; ++pixel) {
    for (Index tap = 0; tap < s.kernel * s.kernel; ++tap) {
      const Index y = pixel / side % side * s.stride + tap / s.kernel - pad;
      const Index x = pixel % side * s.stride + tap % s.kernel - pad;
      if (y < 0 || y >= s.size || x < 0 || x >= s.size) {
        continue;
      }
      const Index fine = ((pixel / (side * side) * s.size + y) * s.size + x) * s.channels;
      for (Index f = 0; f < s.filters; ++f) {
        visit(fine, (f * s.kernel * s.kernel + tap) * s.channels, pixel * s.filters + f);
      }
    }
  }
}

/// The coarse number that covers fine number i.
Index under(Index i, Index size, Index channels) {
  const Index row = i / (size * channels);
  const Index column = i / channels % size;
  return (row / 2 * (size / 2) + column / 2) * channels + i % channels;
}

void add_multiple(double* sums, const double* values, double factor, Index count) {
  for (Index i = 0; i < count; ++i) {
    sums[i] += factor * values[i];
  }
}

}  // namespace

Numbers convolve(const ConvShape& shape, const Numbers& fine, const Numbers& weights) {
  Numbers coarse(shape.coarse_count());
  for_each_product(shape, [&](Index x, Index w, Index y) {
    coarse[y] += std::transform_reduce(&fine[x], &fine[x] + shape.channels, &weights[w], 0.0);
  });
  return coarse;
}

Numbers convolve_transposed(const ConvShape& shape, const Numbers& coarse, const Numbers& weights) {
  Numbers fine(shape.fine_count());
  for_each_product(shape, [&](Index x, Index w, Index y) {
    add_multiple(&fine[x], &weights[w], coarse[y], shape.channels);
  });
  return fine;
}

Numbers weight_gradient(const ConvShape& shape, const Numbers& fine, const Numbers& coarse) {
  Numbers weights(shape.weight_count());
  for_each_product(shape, [&](Index x, Index w, Index y) {
    add_multiple(&weights[w], &fine[x], coarse[y], shape.channels);
  });
  return weights;
}

Numbers epilogue(Numbers values, const Numbers& bias, const Numbers& gate, const Numbers& add,
                 bool relu) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    double& value = values[i];
    value += bias.empty() ? 0 : bias[i % bias.size()];
    value = gate.empty() || gate[i] > 0 ? value : 0;
    value += add.empty() ? 0 : add[i];
    value = relu ? std::max(value, 0.0) : value;
  }
  return values;
}

Numbers max_pool(const Numbers& fine, Index size, Index channels) {
  Numbers coarse(fine.size() / 4, std::numeric_limits<double>::lowest());
  for (Index i = 0; i < std::ssize(fine); ++i) {
    double& largest = coarse[under(i, size, channels)];
    largest = std::max(largest, fine[i]);
  }
  return coarse;
}

Numbers upsample(const Numbers& coarse, Index size, Index channels) {
  Numbers fine(coarse.size() * 4);
  for (Index i = 0; i < std::ssize(fine); ++i) {
    fine[i] = coarse[under(i, 2 * size, channels)];
  }
  return fine;
}

Numbers centre(Numbers values, Index length) {
  Numbers mean(length);
  for (Index i = 0; i < std::ssize(values); ++i) {
    mean[i % length] +=
        values[i] * static_cast<double>(length) / static_cast<double>(values.size());
  }
  for (Index i = 0; i < std::ssize(values); ++i) {
    values[i] -= mean[i % length];
  }
  return values;
}

Numbers normalise(Numbers values, Index length) {
  Numbers squares(std::ssize(values) / length);
  for (Index i = 0; i < std::ssize(values); ++i) {
    squares[i / length] += values[i] * values[i] / static_cast<double>(length);
  }
  for (Index i = 0; i < std::ssize(values); ++i) {
    values[i] /= std::sqrt(squares[i / length] + 1e-6);
  }
  return values;
}

Numbers pair_losses(const Numbers& points, Index rows, double temperature) {
  const Index dim = std::ssize(points) / rows;
  const auto logit = [&](Index i, Index j) {
    double sum = 0;
    for (Index d = 0; d < dim; ++d) {
      sum += points[i * dim + d] * points[j * dim + d];
    }
    return sum / static_cast<double>(dim) / temperature;
  };
  Numbers losses;
  for (Index i = 0; i < rows; ++i) {
    double odds = 0;
    for (Index j = 0; j < rows; ++j) {
      odds += j == i ? 0 : std::exp(logit(i, j) - logit(i, i + 1 - 2 * (i % 2)));
    }
    losses.push_back(std::log(odds));
  }
  return losses;
}

double cross_entropy(const Numbers& logits, const Numbers& targets) {
  double sum = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    sum += targets[i] * std::log(1 + std::exp(-logits[i])) +
           (1 - targets[i]) * std::log(1 + std::exp(logits[i]));
  }
  return sum;
}

double dot(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double mean_squared_difference(const Numbers& a, const Numbers& b) {
  return squared_distance(a, 0, b, 0, std::ssize(a)) / static_cast<double>(a.size());
}

double squared_distance(const Numbers& latents, Index row, const Numbers& codebook, Index code,
                        Index dim) {
  double sum = 0;
  for (Index d = 0; d < dim; ++d) {
    sum += std::pow(latents[row * dim + d] - codebook[code * dim + d], 2);
  }
  return sum;
}

std::vector<Code> nearest_codes(const Numbers& latents, const Numbers& codebook, Index dim) {
  std::vector<Code> codes(latents.size() / dim);
  for (Index row = 0; row < std::ssize(codes); ++row) {
    double least = std::numeric_limits<double>::max();
    for (Index code = 0; code < std::ssize(codebook) / dim; ++code) {
      if (const double found = squared_distance(latents, row, codebook, code, dim); found < least) {
        least = found;
        codes[row] = static_cast<Code>(code);
      }
    }
  }
  return codes;
}

Numbers look_up(const std::vector<Code>& codes, const Numbers& codebook, Index dim) {
  Numbers vectors;
  for (const Code code : codes) {
    vectors.insert(vectors.end(), &codebook[code * dim], &codebook[code * dim] + dim);
  }
  return vectors;
}

Numbers distances(const CodeMatrix& codes) {
  Numbers result;
  for (Index i = 0; i < codes.rows(); ++i) {
    for (Index j = 0; j < codes.rows(); ++j) {
      result.push_back(mismatches(codes, i, j));
    }
  }
  return result;
}

std::vector<bool> two_medoid_split(const Numbers& distances, Index n) {
  std::vector<bool> side(n);
  double least = std::numeric_limits<double>::max();
  for (Index a = 0; a < n; ++a) {
    for (Index b = a + 1; b < n; ++b) {
      double cost = 0;
      for (Index i = 0; i < n; ++i) {
        cost += std::min(distances[a * n + i], distances[b * n + i]);
      }
      for (Index i = 0; cost < least && i < n; ++i) {
        side[i] = distances[b * n + i] < distances[a * n + i];
      }
      least = std::min(least, cost);
    }
  }
  return side;
}

double silhouette(const Numbers& distances, const std::vector<bool>& side) {
  double total = 0;
  for (std::size_t i = 0; i < side.size(); ++i) {
    std::array<Numbers, 2> groups;  // To its own cluster, and to the other.
    for (std::size_t j = 0; j < side.size(); ++j) {
      if (j != i) {
        groups.at(side[j] == side[i] ? 0 : 1).push_back(distances[i * side.size() + j]);
      }
    }
    if (!groups[0].empty() && !groups[1].empty()) {
      const auto mean = [](const Numbers& group) {
        return std::reduce(group.begin(), group.end()) / static_cast<double>(group.size());
      };
      total += (mean(groups[1]) - mean(groups[0])) / std::max(mean(groups[0]), mean(groups[1]));
    }
  }
  return total / static_cast<double>(side.size());
}

}  // namespace vqmorph::test::reference
