// Reverse-mode differentiation, done once, when a model is planned. Each layer, quantiser and loss
// writes its operations on a Tape, with how to go back through them.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "nn/options.hpp"
#include "nn/parameters.hpp"
#include "nn/program.hpp"

namespace vqmorph {

/// The side and depth of one image's square feature map. A vector is a map of side 1.
struct MapShape {
  Index side = 0;
  Index channels = 0;

  [[nodiscard]] Index pixels() const { return side * side; }
  [[nodiscard]] Index count() const { return side * side * channels; }
  [[nodiscard]] std::string text() const { return fmt::format("{0}x{0}x{1}", side, channels); }
  bool operator==(const MapShape&) const = default;
};

/// A batch of feature maps.
struct Value {
  MapShape shape;
  Tensor tensor;
  Index views = 1;      ///< Maps in a row that are of one galaxy.
  bool learns = false;  ///< It depends on weights that learn, and so its gradient is wanted.
  /// It is fp32 whatever the tape's type, as stamps are. See Tape::rounded.
  bool raw = false;
  /// It is 0 where a ReLU shut, and a gradient that is given to it is made 0 there too.
  bool rectified = false;
  Value* before_relu = nullptr;  ///< If it is a ReLU's result: the input, which takes its gradient.
  Tensor gradient{};             ///< The sum of all that it has been given.

  /// These three let a later layer join the operation that makes it.
  Epilogue* epilogue = nullptr;
  Index ready = 0;      ///< How many forward operations it needs.
  Index readers = 1;    ///< The layers that read it.
  std::string dense{};  ///< The dense layer that it comes straight from, if any.

  [[nodiscard]] Index batch() const { return tensor.size / shape.count(); }
};

/// A parameter, as the part that has it describes it.
struct Declaration {
  std::string name;
  std::vector<Index> shape;
  /// Writes its first values from a run's seed. With none they are zeros.
  std::function<void(std::span<float>, std::uint64_t)> fill{};
  bool learns = true;

  [[nodiscard]] Index count() const;
};

struct Parameter {
  View<float> master;
  Tensor rounded;  ///< The same, in the activations' type.
  View<float> gradient;
};

class Tape {
 public:
  /// A dry tape has no memory and plans nothing. It serves to check a model, and to list its
  /// parameters.
  explicit Tape(Variables settings) : variables(std::move(settings)) {}
  Tape(Variables settings, Arena& arena, const Parameters& parameters)
      : variables(std::move(settings)), arena_(&arena), parameters_(&parameters) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape() = default;

  /// Room for activations.
  Tensor tensor(Index count);
  template <class T>
  View<T> zeros(Index count) {
    return {static_cast<T*>(allocate(count * Index{sizeof(T)})), count};
  }
  /// Zeros that each step leaves for the next, and that a checkpoint keeps.
  View<float> running_array(Index count) { return running.emplace_back(zeros<float>(count)); }
  /// `make` is not called on a dry tape.
  View<const float> constants(Index count, const std::function<std::vector<float>()>& make);
  Parameter parameter(Declaration declaration);

  /// It lives as long as the tape.
  Value& keep(Value value);
  /// New maps of this shape, with the batch, the views and `learns` of `like`.
  Value& result(MapShape shape, const Value& like);
  /// The value itself or, if it is raw, its copy in the activations' type.
  Value& rounded(Value& value);

  /// Adds an operation of the forward pass. `name` is LAYER/PASS. Name the value that it `makes`,
  /// unless that is an input.
  void forward(const std::string& name, const OperationSpec& spec, Value* makes = nullptr);
  /// Has `go_back` called when the output's gradient is complete, unless it has been given none.
  void on_gradient(const Value& output, std::function<void(Tensor)> go_back);
  /// The same for work that needs no gradient.
  void on_the_way_back(std::function<void()> work) { way_back_.push_back(std::move(work)); }

  /// These are for those functions. The first adds to a value's gradient, if it `learns`, what the
  /// operation from `make` writes in the tensor that it is handed. That is gated by any ReLU,
  /// unless it is `gated` already.
  void give(Value& to, const std::string& name, const std::function<OperationSpec(Tensor)>& make,
            bool gated = false);
  void give(Value& to, const std::string& name, Tensor gradient);
  void backward(const std::string& name, const OperationSpec& spec);
  /// For results that only Adam and the step's record read.
  void defer(const std::string& name, const OperationSpec& spec);

  /// Each is called once, in this order. A dry tape takes no program.
  void plan_forward(Program& program) const;
  void plan_backward(Program* program);

  /// After the backward pass is planned. Through a ReLU, it is that of the ReLU's input.
  [[nodiscard]] static Tensor gradient_of(Value& value) { return holder_of(value).gradient; }

  struct Note {
    std::string layer;
    std::string type;
    const Value* output;
  };

  Variables variables;
  View<TrainState> state{};  ///< In training.
  std::vector<Declaration> declared;
  std::vector<View<float>> running;
  std::vector<Note> layers;
  /// The dense layers from whose outputs training takes each batch's mean.
  std::vector<std::pair<std::string, Tensor>> centred;
  double bytes = 0;  ///< Taken so far.

 private:
  void* allocate(Index size);
  static Value& holder_of(Value& value);

  Arena* arena_ = nullptr;
  const Parameters* parameters_ = nullptr;
  std::deque<Value> values_;
  std::map<const Value*, Value*> rounded_;
  std::deque<std::pair<std::string, OperationSpec>> forward_;
  std::vector<std::function<void()>> way_back_;
  Program* backward_ = nullptr;
};

}  // namespace vqmorph
