// At each point, with a row for each tile, the three passes are three matrix products:
//   coarse = fine x weightsᵀ      fine = coarse x weights      weights = coarseᵀ x fine
#include "kernels/cpu/winograd/convolution.hpp"

#include <omp.h>

#include <algorithm>

#include "kernels/cpu/pages.hpp"
#include "kernels/cpu/winograd/tiling.hpp"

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

/// Enough that the weights are read seldom and each thread has work, and few enough for the cache.
Index images_at_once(const Tiling& tiling, Index batch) {
  const Index tiles = std::max<Index>(64, Index{16} * omp_get_max_threads());
  return std::min(batch, ceil_div(tiles, tiling.tiles_an_image()));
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

class Convolution {
 public:
  Convolution(const Convolve& op, const Kernels& kernels)
      : op_(op),
        tiling_(op.shape, kernels),
        finish_(op.epilogue, op.output),
        images_(images_at_once(tiling_, op.shape.batch)),
        inputs_(op.transposed ? tiling_.filters() : tiling_.depth()),
        outputs_(op.transposed ? tiling_.depth() : tiling_.filters()),
        input_(by_rows(tiling_, images_ * tiling_.tiles_an_image(), inputs_)),
        output_(by_rows(tiling_, images_ * tiling_.tiles_an_image(), outputs_)),
        weights_(by_panels(tiling_, inputs_, outputs_)) {
    if (op.frozen) {
      weights_.data = frozen_.at_least(tiling_.points() * weights_.point);
#pragma omp parallel
      read_weights();
    }
  }

  void operator()() {
    finish_.read_bias();
    if (op_.frozen) {
      place(tiling_, {&input_, &output_});
    } else {
      place(tiling_, {&input_, &output_, &weights_});
    }
#pragma omp parallel
    {
      if (!op_.frozen) {
        read_weights();
      }
      for (Index first = 0; first < op_.shape.batch; first += images_) {
        convolve({first, std::min(images_, op_.shape.batch - first)});
      }
    }
  }

 private:
  void read_weights() const {
    if (op_.transposed) {
      tiling_.read_weights(op_.weights, weights_);
    } else {
      tiling_.read_weights_transposed(op_.weights, weights_);
    }
  }

  void convolve(Images images) const {
    if (op_.transposed) {
      tiling_.read_coarse(op_.input, images, input_);
    } else {
      tiling_.read_fine(op_.input, images, input_);
    }
    multiply(tiling_,
             {.rows = images.count * tiling_.tiles_an_image(),
              .depth = inputs_,
              .left_row = input_.row,
              .left_step = 1},
             outputs_, input_, weights_, output_);
    if (op_.transposed) {
      tiling_.write_fine(output_, images, finish_);
    } else {
      tiling_.write_coarse(output_, images, finish_);
    }
  }

  Convolve op_;
  Tiling tiling_;
  Finisher finish_;
  Index images_;
  Index inputs_;
  Index outputs_;
  Stack input_;
  Stack output_;
  Stack weights_;
  FloatPages frozen_;
};

}  // namespace

Operation plan(const Convolve& op, const Kernels& kernels) {
  return [convolution = std::make_shared<Convolution>(op, kernels)] { (*convolution)(); };
}

Operation plan(const WeightGradient& op, const Kernels& kernels) {
  const Tiling tiling(op.shape, kernels);
  return [op, tiling, at_once = images_at_once(tiling, op.shape.batch)] {
    Stack fine = by_panels(tiling, at_once * tiling.tiles_an_image(), tiling.depth());
    Stack coarse = by_rows(tiling, at_once * tiling.tiles_an_image(), tiling.filters());
    Stack weights = by_panels(tiling, tiling.filters(), tiling.depth());
    place(tiling, {&fine, &coarse, &weights});
#pragma omp parallel
    {
      for (Index first = 0; first < op.shape.batch; first += at_once) {
        const Images images{first, std::min(at_once, op.shape.batch - first)};
        tiling.read_fine(op.fine, images, fine);
        tiling.read_coarse(op.coarse, images, coarse);
        multiply(tiling,
                 {.rows = tiling.filters(),
                  .depth = images.count * tiling.tiles_an_image(),
                  .left_row = 1,
                  .left_step = coarse.row,
                  .accumulate = first > 0},
                 tiling.depth(), coarse, fine, weights);
      }
      tiling.write_weights(weights, op.gradient.data);
    }
  };
}

}  // namespace vqmorph::cpu::winograd
