// At each point, with a row for each tile, the three passes are three matrix products:
//   coarse = fine x weightsᵀ      fine = coarse x weights      weights = coarseᵀ x fine
#include "kernels/cpu/winograd/convolution.hpp"

#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/pages.hpp"
#include "kernels/cpu/winograd/block_floats.hpp"
#include "kernels/cpu/winograd/teams.hpp"

namespace vqmorph::cpu::winograd {
namespace {

/// Strides that are powers of two would put all the points, or rows, in the same cache sets.
constexpr Index kCacheLine = 16;

/// A stack with no memory yet, row by row.
Stack by_rows(const Tiling& tiling, Index rows, Index columns) {
  const Index row = columns + kCacheLine;
  return {nullptr, rows * row + kCacheLine, row, tiling.kernels().panel};
}

/// The same with each panel in one piece, as a product reads it.
Stack by_panels(const Tiling& tiling, Index rows, Index columns) {
  const Index panel = tiling.kernels().panel;
  return {nullptr, (rows * panel + kCacheLine) * (columns / panel) + kCacheLine, panel,
          rows * panel + kCacheLine};
}

/// Gives the stacks memory that every convolution uses in turn, so that it stays in the cache.
void place(const Tiling& tiling, std::initializer_list<Stack*> stacks) {
  thread_local FloatPages workspace;
  Index total = 0;
  for (const Stack* stack : stacks) {
    total += tiling.points() * stack->point;
  }
  float* free = workspace.at_least(total);
  for (Stack* stack : stacks) {
    stack->data = free;
    free += tiling.points() * stack->point;
  }
}

/// `product` gives the sizes and how to walk `left`.
void multiply(const Tiling& tiling, Product product, Index columns, const Stack& left,
              const Stack& right, const Stack& result) {
  const Index panels = columns / tiling.kernels().panel;
  product.right_step = right.row;
  product.result_row = result.row;
#pragma omp for collapse(2)
  for (Index point = 0; point < tiling.points(); ++point) {
    for (Index panel = 0; panel < panels; ++panel) {
      product.left = left.data + point * left.point;
      product.right = right.data + point * right.point + panel * right.panel;
      product.result = result.data + point * result.point + panel * result.panel;
      tiling.kernels().multiply(product);
    }
  }
}

bool suits_block_floats(const ConvShape& shape, Tensor map, const Kernels& kernels) {
  return map.type == Dtype::kBf16 && !Tiling::is_wide(shape) && kernels.panel == kBlockPanel &&
         has_block_floats();
}

/// The same in block floating point. It packs `right` in place, unless that `is_packed`.
void multiply_in_blocks(const Tiling& tiling, Product product, Index columns, const Stack& left,
                        const Stack& right, bool is_packed, const Stack& result) {
  const Index panels = columns / kBlockPanel;
  const bool by_rows = product.left_step == 1;
  const Index rows = product.rows;
  const Index room = product.depth * kBlockPanel;
  float* packed = thread_scratch(2 * rows * product.depth);
  product.result_row = result.row;
  product.rows = by_rows ? rows : kBlockPanel;
#pragma omp for
  for (Index point = 0; point < tiling.points(); ++point) {
    const float* lefts = left.data + point * left.point;
    std::vector<BlockFloats> parts;
    for (Index first = 0; first < rows; first += product.rows) {
      parts.push_back(by_rows ? pack_rows(lefts, rows, product.depth, product.left_row, packed)
                              : pack_columns(lefts + first, product.depth, product.left_step,
                                             packed + first / kBlockPanel * room));
    }
    for (Index panel = 0; panel < panels; ++panel) {
      float* rights = right.data + point * right.point + panel * right.panel;
      const BlockFloats terms = is_packed ? packed_columns(product.depth, rights)
                                          : pack_columns(rights, product.depth, right.row, rights);
      product.result = result.data + point * result.point + panel * result.panel;
      for (const BlockFloats& part : parts) {
        multiply_blocks(product, part, terms);
        product.result += product.rows * result.row;
      }
    }
  }
}

class Convolution {
 public:
  Convolution(const Convolve& op, const Kernels& kernels)
      : op_(op),
        tiling_(op.shape, kernels),
        in_blocks_(!op.frozen && suits_block_floats(op.shape, op.input, kernels)),
        teams_(tiling_, op.shape.batch, in_blocks_),
        finish_(op.epilogue, op.output),
        inputs_(op.transposed ? tiling_.filters() : tiling_.depth()),
        outputs_(op.transposed ? tiling_.depth() : tiling_.filters()),
        weights_(by_panels(tiling_, inputs_, outputs_)) {
    if (op.frozen) {
      weights_.data = frozen_.at_least(tiling_.points() * weights_.point);
#pragma omp parallel
      read_weights(weights_);
    }
  }

  void operator()() {
    finish_.read_bias();
    teams_.run([&](Index /*team*/, Images images, int threads) { convolve(images, threads); });
  }

 private:
  void read_weights(const Stack& to) const {
    if (op_.transposed) {
      tiling_.read_weights(op_.weights, to);
    } else {
      tiling_.read_weights_transposed(op_.weights, to);
    }
  }

  void convolve(Images all, int threads) const {
    Stack input = by_rows(tiling_, teams_.at_once() * tiling_.tiles_an_image(), inputs_);
    Stack output = by_rows(tiling_, teams_.at_once() * tiling_.tiles_an_image(), outputs_);
    Stack weights = weights_;
    if (op_.frozen) {
      place(tiling_, {&input, &output});
    } else {
      place(tiling_, {&input, &output, &weights});
    }
#pragma omp parallel num_threads(threads)
    {
      if (!op_.frozen) {
        read_weights(weights);
      }
      teams_.for_each_part(all, [&](Images images) {
        if (op_.transposed) {
          tiling_.read_coarse(op_.input, images, input);
        } else {
          tiling_.read_fine(op_.input, images, input);
        }
        const Product product{.rows = images.count * tiling_.tiles_an_image(),
                              .depth = inputs_,
                              .left_row = input.row,
                              .left_step = 1};
        if (in_blocks_) {
          multiply_in_blocks(tiling_, product, outputs_, input, weights, images.first > all.first,
                             output);
        } else {
          multiply(tiling_, product, outputs_, input, weights, output);
        }
        if (op_.transposed) {
          tiling_.write_fine(output, images, finish_);
        } else {
          tiling_.write_coarse(output, images, finish_);
        }
      });
    }
  }

  Convolve op_;
  Tiling tiling_;
  bool in_blocks_;
  Teams teams_;
  EpilogueWriter finish_;
  Index inputs_;
  Index outputs_;
  Stack weights_;
  FloatPages frozen_;
};

/// Writes these images' part of the gradient.
void sum_weight_gradient(const WeightGradient& op, const Tiling& tiling, const Teams& teams,
                         Images all, int threads, float* gradient) {
  Stack fine = by_panels(tiling, teams.at_once() * tiling.tiles_an_image(), tiling.depth());
  Stack coarse = by_rows(tiling, teams.at_once() * tiling.tiles_an_image(), tiling.filters());
  Stack weights = by_panels(tiling, tiling.filters(), tiling.depth());
  place(tiling, {&fine, &coarse, &weights});
#pragma omp parallel num_threads(threads)
  {
    teams.for_each_part(all, [&](Images images) {
      tiling.read_fine(op.fine, images, fine);
      tiling.read_coarse(op.coarse, images, coarse);
      const Product product{.rows = tiling.filters(),
                            .depth = images.count * tiling.tiles_an_image(),
                            .left_row = 1,
                            .left_step = coarse.row,
                            .accumulate = images.first > all.first};
      if (product.depth > 1 && suits_block_floats(op.shape, op.coarse, tiling.kernels())) {
        multiply_in_blocks(tiling, product, tiling.depth(), coarse, fine, false, weights);
      } else {
        multiply(tiling, product, tiling.depth(), coarse, fine, weights);
      }
    });
    tiling.write_weights(weights, gradient);
  }
}

VQ_VECTORISED void add_run(const float* __restrict part, Index count, float* __restrict sums) {
  for (Index i = 0; i < count; ++i) {
    sums[i] += part[i];
  }
}

}  // namespace

Operation plan(const Convolve& op, const Kernels& kernels) {
  return [convolution = std::make_shared<Convolution>(op, kernels)] { (*convolution)(); };
}

Operation plan(const WeightGradient& op, const Kernels& kernels) {
  const Tiling tiling(op.shape, kernels);
  return [op, tiling, teams = Teams(tiling, op.shape.batch)] {
    const Index size = op.gradient.size;
    thread_local FloatPages spare;
    float* others = spare.at_least((teams.count() - 1) * size);
    teams.run([&](Index team, Images images, int threads) {
      sum_weight_gradient(op, tiling, teams, images, threads,
                          team == 0 ? op.gradient.data : others + (team - 1) * size);
    });
#pragma omp parallel for if (teams.count() > 1 && worth_threads(size * teams.count()))
    for (Index first = 0; first < size; first += kRun) {
      for (Index team = 1; team < teams.count(); ++team) {
        add_run(others + (team - 1) * size + first, std::min(kRun, size - first),
                op.gradient.data + first);
      }
    }
  };
}

}  // namespace vqmorph::cpu::winograd
