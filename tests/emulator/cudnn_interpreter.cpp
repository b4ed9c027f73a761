#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "tests/emulator/cudnn_node.hpp"
#include "tests/emulator/storage.hpp"
#include "tests/emulator/threads.hpp"

namespace vqmorph::emulator {
namespace {

using Sizes = std::vector<Index>;

/// A tensor's values with the channel innermost, whatever its strides were.
struct Array {
  explicit Array(const Node& tensor)
      : dims(tensor.all<Index>(CUDNN_ATTR_TENSOR_DIMENSIONS)),
        values(dims[0] * dims[1] * dims[2] * dims[3]) {}

  float* pixel(Index n, Index y, Index x) {
    return &values[((n * dims[2] + y) * dims[3] + x) * dims[1]];
  }

  Sizes dims;  ///< N, C, H, W.
  std::vector<float> values;
};

class Memory {
 public:
  explicit Memory(const Node& pack) {
    const Sizes uids = pack.all<Index>(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    for (std::size_t i = 0; i < uids.size(); ++i) {
      pointers_[uids[i]] = pack.all<void*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(i);
    }
  }

  Array read(const Node& tensor) {
    if (is_virtual(tensor)) {
      return virtuals_.at(uid(tensor));
    }
    Array array(tensor);
    visit(tensor, array, [](Storage storage, Index at, float& value) { value = storage.get(at); });
    return array;
  }

  void write(const Node& tensor, Array array) {
    if (is_virtual(tensor)) {
      virtuals_.emplace(uid(tensor), std::move(array));
    } else {
      visit(tensor, array, [](Storage storage, Index at, float value) { storage.set(at, value); });
    }
  }

 private:
  static Index uid(const Node& tensor) { return tensor.one<Index>(CUDNN_ATTR_TENSOR_UNIQUE_ID); }
  static bool is_virtual(const Node& tensor) {
    return tensor.one<char>(CUDNN_ATTR_TENSOR_IS_VIRTUAL) != 0;
  }

  void visit(const Node& tensor, Array& array, auto use) {
    const std::map<cudnnDataType_t, Dtype> types{{CUDNN_DATA_FLOAT, Dtype::kF32},
                                                 {CUDNN_DATA_HALF, Dtype::kF16},
                                                 {CUDNN_DATA_BFLOAT16, Dtype::kBf16}};
    const Storage storage{pointers_.at(uid(tensor)),
                          types.at(tensor.one<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE))};
    const auto alignment = tensor.one<Index>(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT);
    if (reinterpret_cast<std::intptr_t>(storage.data) % alignment != 0) {
      fault("a cuDNN tensor is less aligned than its descriptor says");
    }
    const Sizes strides = tensor.all<Index>(CUDNN_ATTR_TENSOR_STRIDES);
    const Sizes& dims = array.dims;
    for (Index p = 0; p < dims[0] * dims[2] * dims[3]; ++p) {
      const Index first = p / (dims[2] * dims[3]) * strides[0] +
                          p / dims[3] % dims[2] * strides[2] + p % dims[3] * strides[3];
      for (Index c = 0; c < dims[1]; ++c) {
        use(storage, first + c * strides[1], array.values[p * dims[1] + c]);
      }
    }
  }

  std::map<Index, void*> pointers_;
  std::map<Index, Array> virtuals_;
};

/// Calls use(x's channels, w's channels, y) wherever they meet in a cross-correlation.
void correlate(const Node& convolution, Array& x, Array& w, Array& y, auto use) {
  const Sizes before = convolution.all<Index>(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
  const Sizes after = convolution.all<Index>(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS);
  const Sizes step = convolution.all<Index>(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
  const auto fits = [&](std::size_t axis) {
    return y.dims[axis + 2] ==
           (x.dims[axis + 2] + before[axis] + after[axis] - w.dims[axis + 2]) / step[axis] + 1;
  };
  if (!fits(0) || !fits(1) || x.dims[1] != w.dims[1] || y.dims[1] != w.dims[0] ||
      convolution.one<cudnnConvolutionMode_t>(CUDNN_ATTR_CONVOLUTION_CONV_MODE) !=
          CUDNN_CROSS_CORRELATION) {
    fault("a convolution's descriptors disagree");
  }
  for (Index p = 0; p < y.dims[0] * y.dims[2] * y.dims[3]; ++p) {
    const Index n = p / (y.dims[2] * y.dims[3]);
    for (Index tap = 0; tap < w.dims[2] * w.dims[3]; ++tap) {
      const Index r = tap / w.dims[3];
      const Index s = tap % w.dims[3];
      const Index row = p / y.dims[3] % y.dims[2] * step[0] + r - before[0];
      const Index column = p % y.dims[3] * step[1] + s - before[1];
      const bool inside = row >= 0 && row < x.dims[2] && column >= 0 && column < x.dims[3];
      for (Index k = 0; inside && k < y.dims[1]; ++k) {
        use(x.pixel(n, row, column), w.pixel(k, r, s), y.values[p * y.dims[1] + k]);
      }
    }
  }
}

/// `names` are those of x, w, y and the convolution; `unknown` says which of the first three to
/// find.
void convolve(Memory& memory, const Node& op, std::array<cudnnBackendAttributeName_t, 4> names,
              std::size_t unknown) {
  std::vector<Array> arrays;
  arrays.reserve(3);
  for (std::size_t i = 0; i < 3; ++i) {
    arrays.push_back(i == unknown ? Array(op.part(names[i])) : memory.read(op.part(names[i])));
  }
  const Index channels = arrays[0].dims[1];
  correlate(op.part(names[3]), arrays[0], arrays[1], arrays[2], [=](float* x, float* w, float& y) {
    if (unknown == 2) {
      y += std::transform_reduce(x, x + channels, w, 0.F);
      return;
    }
    float* sums = unknown == 0 ? x : w;
    std::transform(sums, sums + channels, unknown == 0 ? w : x, sums,
                   [slope = y](float sum, float value) { return sum + slope * value; });
  });
  memory.write(op.part(names[unknown]), arrays[unknown]);
}

void pointwise(Memory& memory, const Node& op) {
  Array x = memory.read(op.part(CUDNN_ATTR_OPERATION_POINTWISE_XDESC));
  const auto mode = op.part(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR)
                        .one<cudnnPointwiseMode_t>(CUDNN_ATTR_POINTWISE_MODE);
  if (mode == CUDNN_POINTWISE_ADD) {
    const Array b = memory.read(op.part(CUDNN_ATTR_OPERATION_POINTWISE_BDESC));
    if (b.dims != x.dims && b.dims != Sizes{1, x.dims[1], 1, 1}) {
      fault("only a whole tensor or a bias can be added");
    }
    for (std::size_t i = 0; i < x.values.size(); ++i) {
      x.values[i] += b.values[i % b.values.size()];
    }
  } else if (mode == CUDNN_POINTWISE_RELU_FWD) {
    std::ranges::replace_if(x.values, [](float value) { return value < 0; }, 0.F);
  } else {
    fault("this pointwise mode is not emulated");
  }
  memory.write(op.part(CUDNN_ATTR_OPERATION_POINTWISE_YDESC), x);
}

}  // namespace

void interpret(const Node& graph, const Node& pack) {
  Memory memory(pack);
  for (const void* handle : graph.all<void*>(CUDNN_ATTR_OPERATIONGRAPH_OPS)) {
    const Node& op = *static_cast<const Node*>(handle);
    if (op.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR) {
      convolve(
          memory, op,
          {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
           CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
           CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC},
          2);
    } else if (op.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR) {
      convolve(memory, op,
               {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC},
               0);
    } else if (op.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR) {
      convolve(memory, op,
               {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
                CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC},
               1);
    } else {
      pointwise(memory, op);
    }
  }
}

}  // namespace vqmorph::emulator
