// cuDNN's backend API with an interpreter behind every engine. It checks what the descriptors say
// and which memory they are given; tests/cuda checks that the real library accepts them.
#include <string>

#include "kernels/cuda/vendor.hpp"
#include "tests/emulator/cudnn_node.hpp"
#include "tests/emulator/defects.hpp"
#include "tests/emulator/stream.hpp"
#include "tests/emulator/threads.hpp"

struct cudnnContext {  // NOLINT(readability-identifier-naming): cuDNN's name.
  cudaStream_t stream = nullptr;
};

namespace vqmorph {
namespace {

using emulator::Node;

/// In the heuristic's order. The first is not deterministic.
constexpr int kEngines = 3;

bool fusion_offered = true;
std::string last_message;

cudnnStatus_t refuse(cudnnStatus_t status, std::string message) {
  last_message = std::move(message);
  return status;
}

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
  *count = 0;
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS) {
    const Node& graph = node.part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
    const bool plain = graph.all<void*>(CUDNN_ATTR_OPERATIONGRAPH_OPS).size() == 1;
    *count = fusion_offered || plain ? kEngines : 0;
    for (int i = 0; i < capacity; ++i) {
      Node& config = node_of(static_cast<void**>(values)[i]);
      config.attributes = node.attributes;
      config.engine = i;
    }
  } else if (name == CUDNN_ATTR_ENGINECFG_ENGINE) {
    *count = 1;
    node_of(*static_cast<void**>(values)).engine = node.engine;
  } else if (name == CUDNN_ATTR_ENGINE_NUMERICAL_NOTE) {
    *count = node.engine == 0 || emulator::defect() == "nondeterministic" ? 1 : 0;
    *static_cast<cudnnBackendNumericalNote_t*>(values) = CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC;
  } else if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
    *count = 1;
    *static_cast<int64_t*>(values) = 0;
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t finalize(cudnnBackendDescriptor_t descriptor) {
  return node_of(descriptor).type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR &&
                 emulator::defect() == "finalize"
             ? refuse(CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED, "a library of engines\nis broken")
             : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t execute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
                      cudnnBackendDescriptor_t pack) {
  const Node& config = node_of(plan).part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
  if (config.engine == 0) {
    emulator::fault("an engine that is not deterministic was run");
  }
  if (emulator::defect() == "every-engine" ||
      (emulator::defect() == "best-engine" && config.engine == 1)) {
    emulator::leave_error(cudaErrorLaunchOutOfResources);
    return refuse(CUDNN_STATUS_EXECUTION_FAILED,
                  "engine " + std::to_string(config.engine) + " could not launch");
  }
  emulator::latest_engine() = config.engine;
  emulator::enqueue(handle->stream, [&config, pack] {
    if (emulator::defect() != "idle") {
      emulator::interpret(config.part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH), node_of(pack));
    }
  });
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

void emulator::set_fusion(bool offered) { fusion_offered = offered; }

int& emulator::latest_engine() {
  static int engine = 0;
  return engine;
}

const cuda::Cudnn& cuda::cudnn() {
  static constexpr Cudnn kApi{
      .version = []() -> size_t { return CUDNN_VERSION; },
      .error_string = [](cudnnStatus_t) { return "an emulated error"; },
      .last_error =
          [](char* message, size_t size) {
            message[std::exchange(last_message, "").copy(message, size - 1)] = 0;
          },
      .create =
          [](cudnnHandle_t* handle) {
            if (emulator::defect() == "cudnn-handle") {
              return refuse(CUDNN_STATUS_NOT_INITIALIZED, "the driver is too old");
            }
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
      .finalize = finalize,
      .execute = execute};
  return kApi;
}

}  // namespace vqmorph
