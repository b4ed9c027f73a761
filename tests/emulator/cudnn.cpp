// cuDNN's backend API with one engine, an interpreter. It checks what the descriptors say and which
// memory they are given; tests/cuda checks that the real library accepts them.
#include "kernels/cuda/vendor.hpp"
#include "tests/emulator/cudnn_node.hpp"
#include "tests/emulator/stream.hpp"

struct cudnnContext {  // NOLINT(readability-identifier-naming): cuDNN's name.
  cudaStream_t stream = nullptr;
};

namespace vqmorph {
namespace {

using emulator::Node;

bool fusion_offered = true;

Node& node_of(cudnnBackendDescriptor_t descriptor) { return *static_cast<Node*>(descriptor); }

cudnnStatus_t set_attribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                            cudnnBackendAttributeType_t type, int64_t count, const void* values) {
  int64_t size = type == CUDNN_TYPE_BOOLEAN ? 1 : 4;
  for (const auto wide :
       {CUDNN_TYPE_INT64, CUDNN_TYPE_VOID_PTR, CUDNN_TYPE_HANDLE, CUDNN_TYPE_BACKEND_DESCRIPTOR}) {
    size = type == wide ? 8 : size;
  }
  const auto* bytes = static_cast<const std::byte*>(values);
  node_of(descriptor).attributes[name].assign(bytes, bytes + count * size);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t get_attribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                            cudnnBackendAttributeType_t /*type*/, int64_t capacity, int64_t* count,
                            void* values) {
  const Node& node = node_of(descriptor);
  *count = name == CUDNN_ATTR_ENGINECFG_ENGINE ? 1 : 0;  // The engine has no notes.
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS) {
    const Node& graph = node.part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
    *count = fusion_offered || graph.all<void*>(CUDNN_ATTR_OPERATIONGRAPH_OPS).size() == 1 ? 1 : 0;
    if (capacity > 0) {
      node_of(*static_cast<void**>(values)).attributes = node.attributes;
    }
  } else if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
    *count = 1;
    *static_cast<int64_t*>(values) = 0;
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t execute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
                      cudnnBackendDescriptor_t pack) {
  emulator::enqueue(handle->stream, [=] {
    const Node& config = node_of(plan).part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
    emulator::interpret(config.part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH), node_of(pack));
  });
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

void emulator::set_fusion(bool offered) { fusion_offered = offered; }

const cuda::Cudnn& cuda::cudnn() {
  static constexpr Cudnn kApi{
      .version = []() -> size_t { return CUDNN_VERSION; },
      .error_string = [](cudnnStatus_t) { return "an emulated error"; },
      .create =
          [](cudnnHandle_t* handle) {
            *handle = new cudnnContext;
            return CUDNN_STATUS_SUCCESS;
          },
      .destroy =
          [](cudnnHandle_t handle) {
            delete handle;
            return CUDNN_STATUS_SUCCESS;
          },
      .set_stream =
          [](cudnnHandle_t handle, cudaStream_t stream) {
            handle->stream = stream;
            return CUDNN_STATUS_SUCCESS;
          },
      .create_descriptor =
          [](cudnnBackendDescriptorType_t type, cudnnBackendDescriptor_t* descriptor) {
            *descriptor = new Node{type};
            return CUDNN_STATUS_SUCCESS;
          },
      .destroy_descriptor =
          [](cudnnBackendDescriptor_t descriptor) {
            delete &node_of(descriptor);
            return CUDNN_STATUS_SUCCESS;
          },
      .set_attribute = set_attribute,
      .get_attribute = get_attribute,
      .finalize = [](cudnnBackendDescriptor_t) { return CUDNN_STATUS_SUCCESS; },
      .execute = execute};
  return kApi;
}

}  // namespace vqmorph
