#include "kernels/cpu/winograd/tiling.hpp"

#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/winograd/matrices.hpp"

namespace vqmorph::cpu::winograd {

namespace {

std::size_t place_of_taps(const ConvShape& shape) {
  return std::ranges::find(kTaps, shape.kernel / shape.stride) - kTaps.begin();
}

}  // namespace

bool Tiling::fits(const ConvShape& shape, const Kernels& kernels) {
  return shape.kernel % shape.stride == 0 && place_of_taps(shape) < kTaps.size() &&
         shape.coarse_size() % kTile == 0 && shape.stride * shape.channels % kernels.panel == 0 &&
         shape.filters % kernels.panel == 0;
}

Tiling::Tiling(const ConvShape& shape, const Kernels& kernels)
    : shape_(shape),
      kernels_(&kernels),
      transforms_(kernels.by_taps[place_of_taps(shape)]),
      window_(points_for(shape.kernel / shape.stride)),
      across_(shape.coarse_size() / kTile),
      run_(shape.stride * shape.channels),
      side_(shape.coarse_size() + window_ - kTile) {}

Grids Tiling::cells(const Stack& stack, Index row, Index column) const {
  return {stack.data + row * stack.row + column / kernels_->panel * stack.panel,
          window_ * stack.point, stack.point, stack.panel};
}

void Tiling::each_fine_tile(float* canvas, const Stack& stack, Index image, Index phase,
                            auto visit) const {
  for (Index tile = 0; tile < tiles_an_image(); ++tile) {
    float* corner = canvas + (tile / across_ * side_ + tile % across_) * kTile * run_;
    visit(Grids{corner, side_ * run_, run_, kernels_->panel},
          cells(stack, image * tiles_an_image() + tile, phase * run_));
  }
}

void Tiling::read_fine(Tensor map, Images images, const Stack& to) const {
  const Index margin = shape_.pad_before() * shape_.channels;
  const Index length = shape_.size * shape_.channels;
  float* canvas = thread_scratch(side_ * side_ * run_);
#pragma omp for collapse(2)
  for (Index image = 0; image < images.count; ++image) {
    for (Index phase = 0; phase < shape_.stride; ++phase) {
      for (Index row = 0; row < side_; ++row) {
        float* line = canvas + row * side_ * run_;
        const Index y = row * shape_.stride + phase - shape_.pad_before();
        const Index inside = y >= 0 && y < shape_.size ? length : 0;
        std::fill_n(line, margin, 0.F);
        if (inside > 0) {
          load(map, ((images.first + image) * shape_.size + y) * length, length, line + margin);
        }
        std::fill(line + margin + inside, line + side_ * run_, 0.F);
      }
      each_fine_tile(canvas, to, image, phase, [&](const Grids& tile, const Grids& points) {
        transforms_.fine.to_points(tile, points, run_ / kernels_->panel);
      });
    }
  }
}

void Tiling::write_fine(const Stack& from, Images images, const EpilogueWriter& finish) const {
  const Index overlap = window_ - kTile;
  const Index length = shape_.size * shape_.channels;
  float* canvas = thread_scratch(side_ * side_ * run_);
#pragma omp for collapse(2)
  for (Index image = 0; image < images.count; ++image) {
    for (Index phase = 0; phase < shape_.stride; ++phase) {
      // A tile adds to the cells that it shares with earlier ones, and at the edges there are none.
      for (Index row = 0; row < side_; ++row) {
        std::fill_n(canvas + row * side_ * run_, (row < overlap ? side_ : overlap) * run_, 0.F);
      }
      each_fine_tile(canvas, from, image, phase, [&](const Grids& tile, const Grids& points) {
        transforms_.fine.from_points(points, tile, run_ / kernels_->panel);
      });
      for (Index row = 0; row < side_; ++row) {
        const Index y = row * shape_.stride + phase - shape_.pad_before();
        if (y >= 0 && y < shape_.size) {
          finish(canvas + row * side_ * run_ + shape_.pad_before() * shape_.channels,
                 ((images.first + image) * shape_.size + y) * length, length);
        }
      }
    }
  }
}

void Tiling::read_coarse(Tensor map, Images images, const Stack& to) const {
  const Index line = shape_.coarse_size() * filters();
  float* band = thread_scratch(kTile * line);
#pragma omp for
  for (Index number = 0; number < images.count * across_; ++number) {
    load(map, (images.first * across_ + number) * kTile * line, kTile * line, band);
    for (Index x = 0; x < across_; ++x) {
      transforms_.coarse.to_points({band + x * kTile * filters(), line, filters(), kernels_->panel},
                                   cells(to, number * across_ + x, 0), filters() / kernels_->panel);
    }
  }
}

void Tiling::write_coarse(const Stack& from, Images images, const EpilogueWriter& finish) const {
  const Index line = shape_.coarse_size() * filters();
  float* band = thread_scratch(kTile * line);
#pragma omp for
  for (Index number = 0; number < images.count * across_; ++number) {
    for (Index x = 0; x < across_; ++x) {
      transforms_.coarse.from_points(
          cells(from, number * across_ + x, 0),
          {band + x * kTile * filters(), line, filters(), kernels_->panel},
          filters() / kernels_->panel);
    }
    finish(band, (images.first * across_ + number) * kTile * line, kTile * line);
  }
}

Grids Tiling::taps_of(float* filter, Index phase) const {
  return {filter + phase * shape_.kernel * shape_.channels, shape_.kernel * run_, run_,
          kernels_->panel};
}

void Tiling::read_weights(Tensor weights, const Stack& to) const {
  const Index length = shape_.weight_count() / filters();
  float* filter = thread_scratch(length);
#pragma omp for
  for (Index f = 0; f < filters(); ++f) {
    load(weights, f * length, length, filter);
    for (Index phase = 0; phase < shape_.stride; ++phase) {
      transforms_.weights.to_points(taps_of(filter, phase), cells(to, f, phase * run_),
                                    run_ / kernels_->panel);
    }
  }
}

void Tiling::read_weights_transposed(Tensor weights, const Stack& to) const {
  const Index length = shape_.weight_count() / filters();
  const Index panel = kernels_->panel;
  const Index line = shape_.kernel * shape_.channels;
  float* by_filter = thread_scratch((line + length) * panel);
  float* by_tap = by_filter + line * panel;
#pragma omp for collapse(2)
  for (Index first = 0; first < filters(); first += panel) {
    for (Index phase = 0; phase < shape_.stride; ++phase) {
      for (Index tap = 0; tap < shape_.kernel / shape_.stride; ++tap) {
        for (Index f = 0; f < panel; ++f) {
          load(weights, (first + f) * length + (tap * shape_.stride + phase) * line, line,
               by_filter + f * line);
        }
        transpose(by_filter, panel, line, by_tap + tap * line * panel);
      }
      Grids points = cells(to, phase * run_, first);
      points.next = to.row;
      transforms_.weights.to_points({by_tap, line * panel, run_ * panel, panel}, points, run_);
    }
  }
}

void Tiling::write_weights(const Stack& from, float* gradient) const {
  const Index length = shape_.weight_count() / filters();
#pragma omp for
  for (Index f = 0; f < filters(); ++f) {
    for (Index phase = 0; phase < shape_.stride; ++phase) {
      transforms_.weights.from_points(cells(from, f, phase * run_),
                                      taps_of(gradient + f * length, phase),
                                      run_ / kernels_->panel);
    }
  }
}

}  // namespace vqmorph::cpu::winograd
