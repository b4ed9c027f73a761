// Recipes as files, and the models that they make.
#include "io/formats/yaml.hpp"
#include "kernels/cpu/backend.hpp"
#include "pipeline/run_folder.hpp"
#include "pipeline/teaching.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/stamps.hpp"
#include "vq/decoder.hpp"

namespace vqmorph::test {
namespace {

void expect_refused(const std::string& text, const std::string& cause) {
  EXPECT_TRUE(fails_with(cause, [&] { parse_recipe(text, "mine.yaml"); }));
  EXPECT_THROW(parse_recipe(text, "mine.yaml"), InvalidOption);
}

TEST(RecipeFile, AWrongLayerIsRefusedWithItsNameAndTheCause) {
  for (const auto& [layer, cause] : std::vector<std::pair<std::string, std::string>>{
           {"type: convolution", "'type' is \"convolution\", and must be one of add, attention"},
           {"type: conv, kernel: 3", "it needs 'channels'"},
           {"type: conv, channels: 3, kernel: 3, strides: 2", "it has no option \"strides\""},
           {"type: conv, channels: widht/2, kernel: 3",
            "'channels' has \"widht\", which is neither"},
           {"type: conv, channels: 2.5, kernel: 3",
            "'channels' is 2.5, and must be a whole number"},
           {"type: conv, channels: width/0, kernel: 3", "'channels' is \"width/0\", which is inf"},
           {"type: conv, channels: 3, kernel: 3, stride: 3",
            "its stride, 3, does not divide its input's side, 8"},
           {"type: dense, side: 1024, channels: 65536", "it takes the model over the limit"},
           {"type: add, from: [first, input]", "its inputs, of 64x64x1 and 8x8x6, differ in side"},
           {"type: add", "it needs 'from' to name at least two"},
           {"type: add, from: [first, later]", "'from' has \"later\", which is no input"},
           {"type: add, from: [-1, -3]", "'from' has -3"},
           {"type: relu, from: [-1, -1]", "it takes one input"},
           {"type: relu, activation: tanh", "'activation' is \"tanh\""},
           {"type: group_norm, groups: 4", "its input's 6 channels do not make 4 equal groups"},
           {"type: attention, heads: 4", "its input's 6 channels do not make 4 equal heads"},
           {"type: rings, count: 60", "a side of 8 has too few pixels"},
           {"type: centre", "it must be all that reads a dense layer"}}) {
    expect_refused(
        fmt::format(
            "base: paper\nnetwork: {{encoder: {{layers: [{{name: first, type: conv, channels: 6, "
            "kernel: 8, stride: 8}}, {{name: odd, {}}}]}}}}",
            layer),
        "mine.yaml: layer encoder.odd: " + cause);
  }
}

TEST(RecipeFile, PartsThatDoNotFitAndStrayKeysAreRefused) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"network: {decoder: {layers: [{type: relu}]}}",
            "its output is 8x8x64, and the decoder must draw a stamp, which is 64x64x1"},
           {"network: {encoder: {layers: [{type: relu}]}}",
            "codes of 4096 positions, over the limit of 255"},
           {"network: {encoder: {layers: [{type: relu}, {type: relu, from: input}]}}",
            "encoder.layer1: no layer reads"},
           {"network: {encoder: {layers: [{repeat: 2, layers: [{name: a, type: relu}]}]}}",
            "that name is taken"},
           {"network: {encoder: [{type: relu}]}", "encoder: it is [{"},
           {"network: {encoder: ~}", "it has no encoder"},
           {"network: {view_side: 64, views: 4}", "the encoder leaves 4 views"},
           {"network: {quantiser: {type: fsq, levels: [4, 4]}}",
            "the quantiser: it has 2 'levels', and the encoder's output has 64"},
           {"network: {code_dim: 2, codebook: 32, quantiser: {type: fsq, levels: [4, 4]}}",
            "'codebook' would do nothing"},
           {"network: {numbers: [radius]}", "'numbers' are not measured"},
           {"network: {widht: 3}", "'network' has no key \"widht\""},
           {"network: {width: wide}", "'width' is \"wide\", and must be a number"},
           {"network: 3", "'network' is 3"},
           {"training: {steps: 2.5}", "whole number"},
           {"training: {learning_rate: .nan}", "'learning_rate' is"},
           {"training: {ema: 2}", "true or false"},
           {"training: {losses: []}", "it has no 'losses'"},
           {"training: {losses: [{type: silhouette}]}", "must compare pixels"},
           {"training: {losses: [{type: squared_error}, {type: contrastive, temperature: 1}]}",
            "loss 2: it compares the outputs of a head"},
           {"training: {losses: [{type: squared_error}, {type: cross_entropy}]}", "logits"},
           {"ingredients: {salt: {training: {salt: 0}}}", "ingredient \"salt\""},
           {"base: cae", "line 2: 'base' is given twice"},
           {"training: {steps: 3", "it is not YAML"},
           {"---\nbase: cae", "more than one document"},
           {"a: &a [*a]", "too many values, or they lie too deep"},
           {std::string(io::kMaxYamlBytes, '\n'), "over the limit of 256 KiB"}}) {
    expect_refused("base: paper\n" + text, cause);
  }
  expect_refused("", "a recipe is empty");
  expect_refused("base: mine", "there is no `recipe` called mine");
}

TEST(RecipeFile, IsTheSameAsEditorsSaveItAndAsWePrintIt) {
  for (const Recipe& recipe : recipes()) {
    std::string windows = "\xEF\xBB\xBF---\r\n";
    for (const char letter : recipe_text(recipe.name)) {
      windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    }
    for (const std::string& text :
         {windows, io::format_yaml(as_json(recipe)), as_json(ModelSettings{recipe}).dump()}) {
      EXPECT_EQ(as_json(parse_recipe(text, recipe.name)), as_json(recipe));
    }
  }
}

class Recipes : public Pipeline {
 protected:
  /// It stops a run after its first steps.
  static Observer stopper(const std::string& task) {
    const auto stop = std::make_shared<bool>(false);
    return {.on_progress = [=](const Progress& now) { *stop = now.task == task && now.done > 0; },
            .cancelled = [=] { return *stop; }};
  }
};

TEST_F(Recipes, OfAnyLayersMakeModelsThatAreStoredWholeAndResumeBitForBit) {
  for (const char* quantiser : kEveryQuantiser) {
    SCOPED_TRACE(quantiser);
    Recipe recipe = every_layer(quantiser);
    recipe.schedule = {.steps = 30, .batch = 8, .learning_rate = 3e-3};
    const auto [model, codes] = Model::fit_and_encode(images, recipe);
    model.save({"model.h5", true});
    EXPECT_EQ(Model::load("model.h5").encode(images).codes, codes.codes);
    EXPECT_GT(code_use(codes.codes.values).used, 1);

    const io::Table history = model.history();
    const auto last = [&](const char* name) { return column<io::Reals>(history, name).back(); };
    const double quantiser_loss = contains(quantiser, "fsq") ? 0 : last("quantiser_loss");
    EXPECT_NEAR(last("loss"),
                0.5 * last("absolute_error_loss") + last("squared_error_loss") + quantiser_loss,
                1e-9);

    // What the decoder draws from the codes is as good as validation said.
    const std::vector<float> drawn =
        decode(*make_cpu_backend(), recipe.network, recipe, model.weights(), codes.codes);
    double squares = 0;
    for (std::size_t i = 0; const float pixel : load_sample(images, recipe).stamps) {
      squares += std::pow(drawn.at(i++) - pixel, 2) / static_cast<double>(drawn.size());
    }
    EXPECT_NEAR(squares / last("validation_mse"), 1, 0.4);

    std::filesystem::remove_all("run");
    EXPECT_THROW(RunFolder({"run"}, false).run(images, recipe, {}, stopper("training")), Cancelled);
    RunFolder folder({"run"}, true);
    folder.run(images, folder.earlier_recipe().value_or(Recipe()));
    EXPECT_EQ(Model::load("run").checksum(), model.checksum());
  }
}

TEST_F(Recipes, TellTheNetworkEachGalaxysOwnNumbers) {
  const Recipe recipe = parse_recipe(R"(
base: types
training: {steps: 2}
network:
  quantiser: {type: nearest}
  encoder: {layers: [{type: mean_of_views, from: numbers}]}
)",
                                     "told");
  const Features told = Model::fit(images, recipe).embed(images.with_options({.seeing = 3}));
  ASSERT_EQ(told.columns(), 5);
  const Recipe& stamps = default_recipe();
  std::vector<float> stamp(kStampPixels);
  for (Index i = 0; i < 40; ++i) {
    Image image(kSimulatedSide, kSimulatedSide);
    std::copy_n(&galaxies.pixels[i * kStampPixels], kStampPixels, image.pixels.begin());
    const AdaptiveMoments moments = prepare_stamp({image}, stamps.preprocessing, {stamp}).moments;
    EXPECT_NEAR(told.values[5 * i], 2 * std::log(3 / moments.radius / 0.7), 1e-5);
    EXPECT_EQ(told.values[5 * i + 1], 1);
    EXPECT_EQ(told.values[5 * i + 3], -1);
  }
}

TEST_F(Recipes, WithTheirOwnBackboneAndOutputsAreTaughtResumedAndStartedFrom) {
  TeachOptions options{
      .galaxies = 120, .steps = 12, .checkpointing = {"checkpoint"}, .resume = true};
  options.recipe = parse_recipe(R"(
base: types
network:
  numbers: [signal_to_noise]
  outputs: [p_bar, p_late]
  backbone:
    layers:
    - {type: conv, channels: 4, kernel: 8, stride: 8}
    - {type: batch_norm, activation: gelu}
    - {type: concatenate, from: [-1, numbers]}
    - {type: global_pool}
  novelty: {layers: [{name: whitening, type: dense, channels: 5}]}
)",
                                "mine");
  EXPECT_THROW(teach(options, stopper("teaching")), Cancelled);
  TeachOptions other = options;
  other.seed = 1;
  EXPECT_TRUE(fails_with("cannot be resumed: it has seed 0, not 1", [&] { teach(other); }));
  std::string notes;
  const Model resumed =
      teach(options, {.on_note = [&](const std::string& note) { notes += note; }});
  EXPECT_TRUE(contains(notes, "resuming after step 1"));
  options.resume = false;
  EXPECT_EQ(teach(options).checksum(), resumed.checksum());

  resumed.save({"taught.h5"});
  options.recipe.schedule.steps = 3;
  EXPECT_TRUE(fails_with("the builtin model was not taught with this recipe's backbone",
                         [&] { Model::fit(images, options.recipe); }));
  for (const Recipe& recipe : {options.recipe, small("types")}) {
    const Codes codes = Model::fit(images, recipe, {.start = "taught.h5"}).encode(images);
    EXPECT_EQ(column<io::Reals>(codes.measurements, "p_bar"),
              column<io::Reals>(resumed.encode(images).measurements, "p_bar"));
    EXPECT_EQ(io::find_cells<io::Texts>(codes.measurements, "type"), nullptr);
    EXPECT_EQ(io::find_cells<io::Reals>(codes.measurements, "p_ring"), nullptr);
    EXPECT_EQ(Classes::fit(codes, {.clusters = 2}).members().front().size(), 40);
  }
}

TEST_F(Recipes, AModelsOutputsAreFoundByTheirNames) {
  const Model builtin = Model::load(kBuiltin);
  ModelSettings settings = builtin.settings();
  std::swap(settings.recipe.network.outputs[0], settings.recipe.network.outputs[2]);
  Model(settings, builtin.weights()).save({"swapped.h5"});
  EXPECT_EQ(column<io::Reals>(Model::load("swapped.h5").encode(images).measurements, "p_bar"),
            column<io::Reals>(builtin.encode(images).measurements, "p_late"));
}

}  // namespace
}  // namespace vqmorph::test
