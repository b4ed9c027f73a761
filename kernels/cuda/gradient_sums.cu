#include "kernels/cuda/gradient_sums.hpp"

#include <algorithm>

#include "kernels/cuda/tile_product.cuh"

namespace vqmorph::cuda {
namespace {

using Sum = GradientSums::Sum;

/// About one block for each multiprocessor of a large GPU.
constexpr Index kMaxShares = 128;

/// What one block does.
struct Task {
  int sum;
  int share;
  int value_column;
  int factor_column;
};

__global__ void sums_kernel(const Sum* sums, const Task* tasks) {
  const Task task = tasks[block_in_grid()];
  const Sum sum = sums[task.sum];
  const int columns = sum.values.columns;
  const int first = task.share * sum.rows_each;
  const int last =
      first + sum.rows_each < sum.values.rows ? first + sum.rows_each : sum.values.rows;
  if (sum.factors.values.data == nullptr) {
    const float total = block_column_sum(sum.width, first, last, [&](int row, int column) {
      return entry_of(sum.values, row, task.value_column + column);
    });
    if (const int column = task.value_column + thread_in_block();
        thread_in_block() < sum.width && column < columns) {
      sum.result[Index{task.share} * columns + column] = total;
    }
    return;
  }
  const Quad<float> totals = multiply_tile(sum.values, true, sum.factors, false, task.value_column,
                                           task.factor_column, first, last);
  const int row = task.value_column + row_in_tile();
  for (int j = 0; j < 4; ++j) {
    if (const int column = task.factor_column + column_in_tile() + j;
        row < columns && column < sum.factors.columns) {
      sum.result[(Index{task.share} * columns + row) * sum.factors.columns + column] = totals.at[j];
    }
  }
}

int width_for(Index columns, Index limit) { return static_cast<int>(std::min(columns, limit)); }

}  // namespace

void GradientSums::add(const BiasGradient& op) {
  constexpr int kTermsEach = 16;  // Of a thread, at least.
  const int width = width_for(op.gradient.size, kThreads);
  add({matrix_of(op.values, op.gradient.size), {}, width, kThreads / width * kTermsEach},
      op.gradient);
}

void GradientSums::add(const WeightGradient& op) {
  add({matrix_of(op.coarse, op.shape.filters), fine_matrix(op.shape, op.fine), kTile, 4 * kTile},
      op.gradient);
}

void GradientSums::add(Sum sum, View<float> gradient) {
  sum.rows_each =
      std::max(sum.rows_each, static_cast<int>(ceil_div(Index{sum.values.rows}, kMaxShares)));
  const auto shares = static_cast<int>(ceil_div(Index{sum.values.rows}, Index{sum.rows_each}));
  sum.result = gradient.data;
  if (shares > 1) {
    const Tensor partial = allocate(shares * gradient.size, Dtype::kF32);
    sum.result = static_cast<float*>(partial.data);
    totals_.push_back({matrix_of(partial, gradient.size),
                       {},
                       width_for(gradient.size, kWarp),
                       shares,
                       gradient.data});
  }
  shares_.push_back(sum);
}

Tensor GradientSums::add_widening(View<float> gradient, Dtype type) {
  const Tensor narrow = allocate(gradient.size, type);
  totals_.push_back({matrix_of(narrow, gradient.size), {}, kThreads, 1, gradient.data});
  return narrow;
}

Tensor GradientSums::allocate(Index count, Dtype type) {
  return {memory_.emplace_back(context_->allocate(count * size_of(type))).get(), count, type};
}

Operation GradientSums::plan(const std::vector<Sum>& sums) const {
  std::vector<Task> tasks;
  for (int i = 0; i < std::ssize(sums); ++i) {
    const Sum& sum = sums[i];
    for (int share = 0; share * sum.rows_each < sum.values.rows; ++share) {
      for (int value = 0; value < sum.values.columns; value += sum.width) {
        for (int factor = 0; factor < std::max(sum.factors.columns, 1); factor += kTile) {
          tasks.push_back({i, share, value, factor});
        }
      }
    }
  }
  if (tasks.empty()) {
    return chain({});
  }
  return [held = memory_, sums = context_->upload(sums), blocks = blocks_for(std::ssize(tasks), 1),
          tasks = context_->upload(tasks), stream = context_->stream()] {
    launch(sums_kernel, blocks, kThreads, stream, sums.get(), tasks.get());
  };
}

Operation plan(Context& context, const BiasGradient& op) {
  GradientSums sums(context);
  sums.add(op);
  return chain({sums.plan_shares(), sums.plan_totals()});
}

}  // namespace vqmorph::cuda
