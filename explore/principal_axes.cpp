#include "explore/principal_axes.hpp"

#include <Eigen/Eigenvalues>

#include "base/random.hpp"

namespace vqmorph {
namespace {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Eigenpairs {
  Eigen::VectorXd values;  ///< The greatest first.
  RowMatrix vectors;       ///< Each column has its largest number positive.
};

/// Of the columns' products with each other.
Eigenpairs eigenpairs_of_gram(const RowMatrix& columns) {
  const Eigen::SelfAdjointEigenSolver<RowMatrix> solved(columns.transpose() * columns);
  Eigenpairs pairs{solved.eigenvalues().reverse(), solved.eigenvectors().rowwise().reverse()};
  for (auto vector : pairs.vectors.colwise()) {
    vector *= vector.maxCoeff() < -vector.minCoeff() ? -1 : 1;
  }
  return pairs;
}

/// Few codes span fewer directions than there are columns. The others become zero.
RowMatrix orthonormal(const RowMatrix& columns) {
  const auto [values, vectors] = eigenpairs_of_gram(columns);
  const double least = std::max(1e-11 * values[0], 1e-12);
  const Eigen::VectorXd scales = (values.array() > least).select(values.array().rsqrt(), 0);
  return columns * (vectors * scales.asDiagonal());
}

}  // namespace

// Subspace iteration from a random start (Halko, Martinsson & Tropp 2011). It never forms the
// one-hot matrix or its covariance.
std::vector<float> one_hot_axes(const CodeMatrix& codes, Index alphabet, Index count) {
  constexpr Index kOversampling = 8;
  constexpr int kRounds = 5;
  const auto for_each_one = [&](auto visit) {
    for (Index i = 0; i < std::ssize(codes.values); ++i) {
      visit(i / codes.positions,
            i % codes.positions * alphabet + (codes.values[i] & (alphabet - 1)));
    }
  };
  RowMatrix basis(codes.positions * alphabet, count + kOversampling);
  Random random(0);
  std::generate_n(basis.data(), basis.size(), [&] { return random.uniform(-1, 1); });
  RowMatrix components(codes.rows(), basis.cols());
  Eigen::RowVectorXd mean;
  for (int round = 0;; ++round) {
    components.setZero();
    for_each_one([&](Index row, Index one) { components.row(row) += basis.row(one); });
    mean = components.colwise().mean();
    components.rowwise() -= mean;
    if (round == kRounds) {
      break;
    }
    basis.setZero();
    for_each_one([&](Index row, Index one) { basis.row(one) += components.row(row); });
    basis = orthonormal(basis);
  }
  const auto [values, vectors] = eigenpairs_of_gram(components);
  const double variance = values.head(count).sum() / static_cast<double>(codes.rows());
  basis.rowwise() -= mean / static_cast<double>(codes.positions);
  const RowMatrix axes =
      basis * RowMatrix(vectors.leftCols(count) / std::sqrt(std::max(variance, 1e-3)));
  return {axes.data(), axes.data() + axes.size()};
}

std::vector<float> principal_axes(std::span<const float> rows, Index length, Index count) {
  RowMatrix matrix(std::ssize(rows) / length, length);
  std::ranges::copy(rows, matrix.data());
  const RowMatrix axes = eigenpairs_of_gram(matrix).vectors.leftCols(count).transpose();
  return {axes.data(), axes.data() + axes.size()};
}

}  // namespace vqmorph
