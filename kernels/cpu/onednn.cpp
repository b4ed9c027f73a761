// Convolutions on oneDNN. Feature maps stay NHWC, where its kernels are as fast as on blocked
// layouts; only the weights are reordered, which takes 1-3% of a convolution's time.
#include "kernels/cpu/onednn.hpp"

#include <omp.h>

#include <oneapi/dnnl/dnnl.hpp>
#include <unordered_map>

#include "base/error.hpp"
#include "kernels/cpu/plans.hpp"

namespace vqmorph::cpu::onednn {
namespace {

using dnnl::memory;
using Layout = memory::format_tag;
using Arguments = std::unordered_map<int, memory>;

const dnnl::engine& engine() {
  static const dnnl::engine kEngine(dnnl::engine::kind::cpu, 0);
  return kEngine;
}

memory::data_type data_type(Dtype type) {
  if (type == Dtype::kF16) {
    fail("the CPU back end has no fp16");
  }
  return type == Dtype::kBf16 ? memory::data_type::bf16 : memory::data_type::f32;
}

/// oneDNN 2 builds a primitive descriptor from an operation descriptor; oneDNN 3 takes the same
/// arguments directly. Only this function knows the difference.
template <class Primitive, class... Tail>
auto describe(const auto& arguments, const Tail&... tail) {
  return std::apply(
      [&](const auto&... argument) {
#if DNNL_VERSION_MAJOR >= 3
        return typename Primitive::primitive_desc(engine(), argument..., tail...);
#else
        const typename Primitive::desc operation(argument...);
        if constexpr (std::is_same_v<Primitive, dnnl::convolution_forward>) {
          return typename Primitive::primitive_desc(operation, tail..., engine());
        } else {
          return typename Primitive::primitive_desc(operation, engine(), tail...);
        }
#endif
      },
      arguments);
}

dnnl::primitive_attr attributes(bool relu) {
  dnnl::post_ops after;
  if (relu) {
#if DNNL_VERSION_MAJOR >= 3
    after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
    after.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
  }
  dnnl::primitive_attr result;
  result.set_post_ops(after);
  return result;
}

/// A ConvShape in oneDNN's terms.
class Problem {
 public:
  Problem(const ConvShape& shape, Dtype type) : shape_(shape), type_(data_type(type)) {}

  [[nodiscard]] memory::desc fine() const { return maps(shape_.channels, shape_.size); }
  [[nodiscard]] memory::desc coarse() const { return maps(shape_.filters, shape_.coarse_size()); }
  [[nodiscard]] memory::desc weights(Dtype type, Layout layout) const {
    return {
        {shape_.filters, shape_.channels, shape_.kernel, shape_.kernel}, data_type(type), layout};
  }
  [[nodiscard]] memory::desc bias() const { return {{shape_.filters}, type_, Layout::a}; }

  [[nodiscard]] auto forward(Dtype type, bool with_bias, bool relu) const {
    return describe<dnnl::convolution_forward>(
        std::tuple_cat(
            std::tuple(dnnl::prop_kind::forward_training, kDirect, fine(),
                       weights(type, Layout::any), with_bias ? bias() : memory::desc(), coarse()),
            geometry()),
        attributes(relu));
  }

  template <class Primitive>
  [[nodiscard]] auto backward(Dtype type, Dtype weight_type) const {
    return describe<Primitive>(
        std::tuple_cat(std::tuple(kDirect, fine(), weights(weight_type, Layout::any), coarse()),
                       geometry()),
        forward(type, false, false));
  }

 private:
  static constexpr auto kDirect = dnnl::algorithm::convolution_direct;

  /// oneDNN blocks its loops over one image's pixels, so a dense layer's batch goes as one image.
  [[nodiscard]] memory::desc maps(Index channels, Index size) const {
    const bool dense = shape_.size == 1 && shape_.is_matrix_product();
    return {dense ? memory::dims{1, channels, 1, shape_.batch}
                  : memory::dims{shape_.batch, channels, size, size},
            type_, Layout::nhwc};
  }

  [[nodiscard]] std::tuple<memory::dims, memory::dims, memory::dims> geometry() const {
    return {memory::dims(2, shape_.stride), memory::dims(2, shape_.pad_before()),
            memory::dims(2, shape_.pad_after())};
  }

  ConvShape shape_;
  memory::data_type type_;
};

/// oneDNN divides its work among the threads when it plans, and cannot be told later that they are
/// asleep. So a small product, which takes less time than waking them, always has one.
class ThreadsFor {
 public:
  explicit ThreadsFor(Index products) { omp_set_num_threads(products < (1 << 23) ? 1 : before_); }
  ThreadsFor(const ThreadsFor&) = delete;
  ThreadsFor& operator=(const ThreadsFor&) = delete;
  ~ThreadsFor() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

Index products_in(const ConvShape& shape) { return shape.coarse_pixels() * shape.weight_count(); }

/// The steps, on the threads that they were planned for.
Operation on_threads_for(const ConvShape& shape, std::vector<Operation> steps) {
  return [products = products_in(shape), all = chain(std::move(steps))] {
    const ThreadsFor threads(products);
    all();
  };
}

Operation attach(const dnnl::primitive& primitive, Arguments arguments) {
  return [primitive, arguments = std::move(arguments), stream = dnnl::stream(engine())]() mutable {
    primitive.execute(stream, arguments);
    stream.wait();
  };
}

Operation reorder(const memory& from, const memory& to) {
  return attach(dnnl::reorder(from, to), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
}

bool has(dnnl::cpu_isa isa) {
  // The values are bit sets: a later instruction set includes the bits of those that it extends.
  const auto needed = static_cast<unsigned>(isa);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & needed) == needed;
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function in a
// list.
Operation plan(const Convolve& op) {
  const ThreadsFor threads(products_in(op.shape));
  const Dtype type = op.input.type;
  const Problem problem(op.shape, type);
  const memory weights(problem.weights(type, Layout::ohwi), engine(), op.weights.data);
  const memory fine(problem.fine(), engine(), (op.transposed ? op.output : op.input).data);
  const memory coarse(problem.coarse(), engine(), (op.transposed ? op.input : op.output).data);
  Epilogue rest = op.epilogue;
  memory packed;
  Operation product;
  if (op.transposed) {
    const auto description = problem.backward<dnnl::convolution_backward_data>(type, type);
    packed = memory(description.weights_desc(), engine());
    product = attach(
        dnnl::convolution_backward_data(description),
        {{DNNL_ARG_DIFF_DST, coarse}, {DNNL_ARG_WEIGHTS, packed}, {DNNL_ARG_DIFF_SRC, fine}});
  } else {
    const bool fuse_relu = rest.relu && !rest.gate && !rest.add;
    const auto description = problem.forward(type, static_cast<bool>(rest.bias), fuse_relu);
    packed = memory(description.weights_desc(), engine());
    Arguments arguments{{DNNL_ARG_SRC, fine}, {DNNL_ARG_WEIGHTS, packed}, {DNNL_ARG_DST, coarse}};
    if (rest.bias) {
      arguments[DNNL_ARG_BIAS] = memory(problem.bias(), engine(), rest.bias.data);
    }
    rest.bias = {};
    rest.relu = rest.relu && !fuse_relu;
    product = attach(dnnl::convolution_forward(description), arguments);
  }
  std::vector steps{reorder(weights, packed), product};
  if (op.frozen) {
    steps.front()();
    steps.erase(steps.begin());
  }
  if (!rest.empty()) {
    steps.push_back(cpu::plan(Pointwise{op.output, op.output, rest}));
  }
  return on_threads_for(op.shape, std::move(steps));
}

Operation plan(const WeightGradient& op) {
  const ThreadsFor threads(products_in(op.shape));
  const Problem problem(op.shape, op.fine.type);
  const auto description =
      problem.backward<dnnl::convolution_backward_weights>(op.fine.type, Dtype::kF32);
  const memory packed(description.diff_weights_desc(), engine());
  return on_threads_for(
      op.shape, {attach(dnnl::convolution_backward_weights(description),
                        {{DNNL_ARG_SRC, memory(problem.fine(), engine(), op.fine.data)},
                         {DNNL_ARG_DIFF_DST, memory(problem.coarse(), engine(), op.coarse.data)},
                         {DNNL_ARG_DIFF_WEIGHTS, packed}}),
                 reorder(packed, memory(problem.weights(Dtype::kF32, Layout::ohwi), engine(),
                                        op.gradient.data))});
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

void multiply(Index rows, Index inner, Index columns, Factor left, Factor right, float* product,
              Index step) {
  const ThreadsFor threads(rows * inner * columns);
  dnnl::error::wrap_c_api(
      dnnl_sgemm(left.transposed ? 'T' : 'N', right.transposed ? 'T' : 'N', rows, columns, inner, 1,
                 left.values, left.step, right.values, right.step, 0, product, step),
      "a matrix product failed");
}

bool has_avx2() { return has(dnnl::cpu_isa::avx2); }

bool has_avx512() { return has(dnnl::cpu_isa::avx512_core); }

bool has_bf16() { return has(dnnl::cpu_isa::avx512_core_bf16); }

bool has_amx() { return has(dnnl::cpu_isa::avx512_core_amx); }

std::string version() {
  return fmt::format("{}.{}", dnnl::version()->major, dnnl::version()->minor);
}

}  // namespace vqmorph::cpu::onednn
