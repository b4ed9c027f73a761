// Nonlinear least squares with bounds and Gaussian priors, by the Levenberg-Marquardt method. The
// linear algebra is written out because a GPU runs it too.
#pragma once

#include "kernels/galaxy/plane.hpp"

namespace vqmorph::galaxy {

inline constexpr int kMaxTerms = 24;
using Terms = std::array<double, kMaxTerms>;

/// Where a term starts and may go. With no room between its bounds, it is fixed.
struct Prior {
  double start = 0;
  double low = 0;
  double high = 0;
  double expected = 0;
  double deviation = INFINITY;
};

/// A symmetric matrix, of which only the lower triangle is set.
using Triangle = std::array<std::array<double, kMaxTerms + 1>, kMaxTerms + 1>;

/// It lives in a team's scratch.
struct LeastSquares {
  int terms = 0;
  int samples = 0;  ///< A multiple of kOverrun.
  /// For each term, a row of the model's derivatives, and then one of the residuals. All are
  /// divided by the samples' errors.
  float* rows = nullptr;
  std::array<Prior, kMaxTerms> priors{};

  Terms best{};
  double chi_squared = 0;  ///< Of the samples, without the priors.
  std::array<Terms, kMaxTerms> covariance{};

  /// Two of each, for the best terms so far and for a trial.
  std::array<Terms, 2> points{};
  std::array<Triangle, 2> products{};
  Triangle factor{};
  double promised = 0;

  [[nodiscard]] VQ_HOST_DEVICE float* row(int term) const { return rows + Index{term} * samples; }

  [[nodiscard]] VQ_HOST_DEVICE double precision(int term) const {
    return 1 / (priors[term].deviation * priors[term].deviation);
  }

  /// Half the slope of the cost.
  [[nodiscard]] VQ_HOST_DEVICE double slope(int at, int term) const {
    return products[at][terms][term] + precision(term) * (points[at][term] - priors[term].expected);
  }

  [[nodiscard]] VQ_HOST_DEVICE double cost(int at) const {
    double sum = products[at][terms][terms];
    for (int i = 0; i < terms; ++i) {
      const double away = points[at][i] - priors[i].expected;
      sum += precision(i) * away * away;
    }
    return sum;
  }

  /// The damped normal equations as LDLᵀ. A term that is held(term) cannot move.
  VQ_HOST_DEVICE void factorise(int at, double damping, auto held) {
    for (int i = 0; i < terms; ++i) {
      for (int j = 0; j <= i; ++j) {
        double entry = products[at][i][j];
        const double own = entry + precision(i) + 1e-12;
        entry = j == i ? own * (held(i) ? 1e15 : 1 + damping) : entry;
        for (int k = 0; k < j; ++k) {
          entry -= factor[i][k] * factor[j][k] * factor[k][k];
        }
        factor[i][j] = j == i ? fmax(entry, 1e-7 * own) : entry / factor[j][j];
      }
    }
  }

  VQ_HOST_DEVICE void solve(Terms& vector) const {
    for (int i = 0; i < terms; ++i) {
      for (int j = 0; j < i; ++j) {
        vector[i] -= factor[i][j] * vector[j];
      }
    }
    for (int i = terms - 1; i >= 0; --i) {
      vector[i] /= factor[i][i];
      for (int j = i + 1; j < terms; ++j) {
        vector[i] -= factor[j][i] * vector[j];
      }
    }
  }

  /// Sets the other point, and what the step to it promises. No term moves by more than 1.
  VQ_HOST_DEVICE void step_from(int at, double damping) {
    factorise(at, damping, [&](int i) {
      return points[at][i] == (slope(at, i) > 0 ? priors[i].low : priors[i].high);
    });
    Terms move{};
    for (int i = 0; i < terms; ++i) {
      move[i] = slope(at, i);
    }
    solve(move);
    double longest = 1;
    promised = 0;
    for (int i = 0; i < terms; ++i) {
      longest = fmax(longest, fabs(move[i]));
      promised += move[i] * slope(at, i);
    }
    for (int i = 0; i < terms; ++i) {
      points[1 - at][i] = bounded(points[at][i] - move[i] / longest, priors[i].low, priors[i].high);
    }
  }
};

/// Of each row with each. Every back end sums in the same order.
VQ_STAGE void multiply_rows(auto team, LeastSquares* fit, int at) {
  const int side = fit->terms + 1;
  team.sync();
  for (Walk pair(side, team.lane(), team.lanes()); pair.row < side; pair.advance()) {
    if (pair.column > pair.row) {
      continue;
    }
    const float* a = fit->row(pair.row);
    const float* b = fit->row(pair.column);
    std::array<float, kOverrun> running{};
    for (int first = 0, count = fit->samples; first < count; first += kOverrun) {
      VQ_VECTOR_LOOP for (int i = 0; i < kOverrun; ++i) {
        running[i] += a[first + i] * b[first + i];
      }
    }
    float sum = 0;
    for (int i = 0; i < kOverrun / 4; ++i) {
      sum += (running[i] + running[i + 8]) + (running[i + 4] + running[i + 12]);
    }
    fit->products[at][pair.row][pair.column] = sum;
  }
  team.sync();
}

/// fill_rows(terms) sets the fit's rows. It stops when a step promises to take less than this share
/// off the cost.
VQ_TEAM void minimise(auto team, LeastSquares* fit, double tolerance, auto fill_rows) {
  constexpr int kMaxRounds = 40;
  once(team, [=] {
    for (int i = 0; i < fit->terms; ++i) {
      fit->points[0][i] = bounded(fit->priors[i].start, fit->priors[i].low, fit->priors[i].high);
    }
  });
  int at = 1;
  double cost = INFINITY;
  double damping = 1e-2;
  for (int round = 0; round < kMaxRounds; ++round) {
    fill_rows(fit->points[1 - at]);
    multiply_rows(team, fit, 1 - at);
    const double found = fit->cost(1 - at);
    const bool better = round == 0 || found < cost;
    at = better ? 1 - at : at;
    cost = better ? found : cost;
    damping = better ? fmax(damping / 8, 1e-6) : fmax(8 * damping, 1e-3);
    once(team, [=] { fit->step_from(at, damping); });
    if (!(fit->promised > tolerance * cost)) {
      break;
    }
  }
  once(team, [=] {
    fit->best = fit->points[at];
    fit->chi_squared = fit->products[at][fit->terms][fit->terms];
    fit->factorise(at, 0, [=](int i) { return fit->priors[i].low == fit->priors[i].high; });
    for (int i = 0; i < fit->terms; ++i) {
      fit->covariance[i] = {};
      fit->covariance[i][i] = 1;
      fit->solve(fit->covariance[i]);
    }
  });
}

}  // namespace vqmorph::galaxy
