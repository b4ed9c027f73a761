// What a back end must be able to do. Each struct names the operands of one operation and states
// its result; tests/conformance holds every back end to these statements. All tensors of one
// operation share a type unless it says otherwise. Ties go to the lowest index, and sums are made
// in a fixed order, so an operation repeats bit for bit.
#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "base/findings.hpp"
#include "base/psf.hpp"
#include "kernels/conv_shape.hpp"
#include "kernels/galaxy/sersic_table.hpp"
#include "kernels/tensor.hpp"
#include "kernels/view_style.hpp"

namespace vqmorph {

inline constexpr Index kMaxBatch = 1024;
inline constexpr Index kMaxCodebook = 4096;
inline constexpr Index kMaxViewSide = 64;
inline constexpr Index kMaxTerms = 8;

/// What changes from step to step. It lives on the device so that a recorded step can be replayed.
struct TrainState {
  std::int32_t step = 0;         ///< Steps finished.
  std::int32_t updates = 0;      ///< Steps that moved the weights: Adam's clock.
  std::int32_t overflow = 0;     ///< Whether this step's scaled gradients overflowed.
  std::int32_t clean_steps = 0;  ///< Steps since the loss scale changed.
  float loss_scale = 1;          ///< Every gradient is this many times too large.
};

/// One step's measurements, from its own batch.
struct StepRecord {
  float error = 0;         ///< Mean over pixels.
  float latent_error = 0;  ///< Mean over latent numbers of (z - e)^2.
  float silhouette = 0;
  float perplexity = 0;
  std::int32_t codes_used = 0;
  std::array<float, kMaxTerms> terms{};  ///< What each term of the loss is made from.
};

/// Applied to each result v in this order; an empty tensor is skipped.
struct Epilogue {
  Tensor bias{};  ///< v += bias[channel]
  Tensor gate{};  ///< v = 0 unless gate > 0: the gradient of the ReLU whose output is `gate`
  Tensor add{};   ///< v += add
  bool relu = false;
  Tensor rectified{};  ///< A second result, max(v, 0), for a residual block that follows

  [[nodiscard]] bool empty() const { return !bias && !gate && !add && !relu && !rectified; }
};

/// output = epilogue(input), in place or not. The input may have another type than the rest.
struct Pointwise {
  Tensor input;
  Tensor output;
  Epilogue epilogue{};
};

/// Fine map to coarse map, or coarse to fine if `transposed`. Each direction is the gradient of
/// the other, so these two serve both kinds of layer, forwards and backwards. Here and in
/// WeightGradient, a fine map that is an image (see ConvShape) may be fp32 among narrower tensors.
struct Convolve {
  ConvShape shape;
  bool transposed = false;
  Tensor input;
  Tensor weights;
  Tensor output;
  Epilogue epilogue{};
  bool frozen =
      false;  ///< The weights will not change, so planning may read them once and for all.
};

/// The weights' gradient, from a layer's input and its output's gradient in either role.
struct WeightGradient {
  ConvShape shape;
  Tensor fine;
  Tensor coarse;
  View<float> gradient;
};

/// gradient[c] = the sum of values[row, c] over all rows.
struct BiasGradient {
  Tensor values;
  View<float> gradient;
};

/// output = f(input), where f(x) = x sigmoid(x) is SiLU, and GELU has its usual tanh form. Given
/// the `gradient` of that result, the output is instead the gradient of the input.
struct Activate {
  enum class Kind : std::uint8_t { kGelu, kSilu };

  Kind kind = Kind::kGelu;
  Tensor input;
  Tensor output;
  Tensor gradient{};
};

/// A pixel of `both` is the channels of `first`, and then those of `second`. With `split` the copy
/// goes the other way, to whichever of the two is not empty: the gradient.
struct Concatenate {
  Index first_channels = 0;
  Index second_channels = 0;
  Tensor first;
  Tensor second;
  Tensor both;
  bool split = false;
};

/// Each coarse pixel is the largest of the 2x2 fine pixels under it, or their sum, times `scale`.
struct Pool {
  Index size = 0;  ///< Of the fine map.
  Index channels = 0;
  bool sum = false;
  Tensor fine;
  Tensor coarse;
  float scale = 1;
};

/// Copies each coarse pixel, times `scale`, to the 2x2 fine pixels under it: upsampling, whose
/// gradient is Pool's sum. With `winners`, only to the one where that is largest, and 0 to the
/// rest: the gradient of Pool's maximum.
struct Upsample {
  Index size = 0;  ///< Of the fine map.
  Index channels = 0;
  Tensor coarse;
  Tensor fine;
  Tensor winners{};
  float scale = 1;
};

/// Weighted pooling, whose weights pick out rings about the centre.
/// output[image, target, c] = the sum over sources of weights[target, source] x
/// input[image, source, c], and then 0 unless `gate`, if given, is positive there. With the weights
/// transposed it is its own gradient.
struct RingPool {
  View<const float> weights;
  Index targets = 0;
  Index channels = 0;
  Tensor input;
  Tensor output;
  Tensor gate{};
};

/// Subtracts the mean row from every row. It is its own gradient.
struct Centre {
  Index length = 0;  ///< Of a row.
  Tensor input;
  Tensor output;
};

/// Multiplies each row by gain / sqrt(its mean square + epsilon). Given the `gradient` of that
/// result, the output is instead the gradient of the input.
struct Normalise {
  Index length = 0;  ///< Of a row.
  Tensor input;
  Tensor output;
  Tensor gradient{};
  float gain = 1;
  float epsilon = 1e-6F;
};

/// Group and batch normalisation: (x - mean) / sqrt(variance + kEpsilon) x scale + shift. The mean
/// and the variance are of one image's group of channels or, with no groups, of one channel in the
/// whole batch. Given the `gradient` of that result, the output is instead the gradient of the
/// input, and any running statistics move kMomentum of the way to the batch's (unbiased) ones.
struct NormaliseChannels {
  static constexpr float kEpsilon = 1e-5F;
  static constexpr float kMomentum = 0.1F;

  Index pixels = 0;  ///< Of an image.
  Index groups = 0;
  View<const float> scale;  ///< These two have a number for each channel.
  View<const float> shift;
  Tensor input;
  Tensor output;
  View<float> running_mean{};
  View<float> running_variance{};
  bool fixed = false;  ///< Uses the running statistics in place of the batch's. It has no gradient.
  Tensor gradient{};
  View<float> scale_gradients{};  ///< These two are images x channels, still to be summed.
  View<float> shift_gradients{};
};

/// Scaled dot-product attention among each image's tokens: softmax(Q K' / sqrt(depth)) V, for each
/// head. A token of the input is 3 x heads x depth, with its queries, keys and values in that
/// order, and one of the output is heads x depth. Given the `gradient` of that result, the output
/// is instead the gradient of the input.
struct Attend {
  Index tokens = 0;
  Index heads = 0;
  Index depth = 0;
  Tensor input;
  Tensor output;
  Tensor gradient{};
};

/// Fills `order` with one permutation of `rows` after another, sorted by `shuffle_key`.
struct Shuffle {
  View<const std::int32_t> rows;
  std::uint64_t seed = 0;
  View<std::int32_t> order;  ///< A multiple of rows.size long.
};

/// batch[i] = images[order[(step * batch size + i) / copies]]
struct Gather {
  View<const float> images;
  Index pixels = 0;
  View<const std::int32_t> order;
  View<const TrainState> state;
  View<float> batch;
  Index copies = 1;
};

/// Draws `copies` square views of each stamp, as view_math.hpp lays down. With a `state`, each is
/// rotated, mirrored and augmented at random, by the seed, the step and its place. Without, copies
/// 0 to 3 are the stamp's mirror images about its axes, and 4 to 7 those rotated by 45 degrees. A
/// view has a channel for each band: the first band's local contrast, and each other's colour
/// against it. With `with_brightness` it has two, both of the first band: brightness and contrast.
struct Views {
  View<const float> stamps{};
  Index stamp_side = 0;
  Index copies = 1;
  Index side = 0;  ///< At most kMaxViewSide.
  LocalContrast local_contrast{};
  Tensor views{};
  Augmentation augmentation{};
  std::uint64_t seed = 0;
  View<const TrainState> state{};
  Index bands = 1;

  [[nodiscard]] VQ_HOST_DEVICE Index channels() const {
    return local_contrast.with_brightness ? 2 : bands;
  }
};

/// Replaces each latent z (rows x dim) by the nearest vector e of the codebook (K x dim).
/// Distances are sums of squared differences: expanding them would cancel when z is close to e.
struct Quantise {
  Tensor latents;
  View<const float> codebook;
  Index dim = 0;
  View<Code> codes;
  Tensor quantised;
  View<float> errors;  ///< |z - e|^2 of each row.
};

/// The gradient of `commitment` x mean (z - sg(e))^2, added to the gradient of the quantised
/// latents and to `add`. That gradient passes straight through or, with `rotation`, is turned and
/// scaled as e would have to be to become z (Fifty et al. 2024).
struct StraightThrough {
  Tensor latents;
  View<const float> codebook;
  Index dim = 0;
  View<const Code> codes;
  float commitment = 0;
  View<const TrainState> state;
  Tensor quantised_gradient;
  Tensor latent_gradient;
  Tensor add{};
  bool rotation = false;
};

/// Ends a stage of residual quantisation. residual = latents - quantised, sum = earlier +
/// quantised, and all_codes[row, stage] = codes[row]. The first stage has no `earlier`.
struct AddStage {
  Tensor latents;
  Tensor quantised;
  View<const Code> codes;
  Index stage = 0;
  Tensor earlier;
  Tensor residual;
  Tensor sum;
  View<Code> all_codes;
};

/// Finite scalar quantisation (Mentzer et al. 2023), as `ScalarGrid` lays down. Each number of a
/// latent is squashed by tanh and rounded to one of its `levels`, which are the digits of the code,
/// the lowest first. Given the `gradient` of that result, which passes straight through the
/// rounding, the output is instead the gradient of the latents, and nothing else is written.
struct QuantiseScalars {
  static constexpr Index kMaxDim = 7;  ///< With 3 levels each, no more fit in kMaxCodebook.

  Tensor latents;
  Index dim = 0;
  std::array<int, kMaxDim> levels{};
  View<Code> codes;
  Tensor output;
  View<float> errors;  ///< Of each row, the sum of the squares of what rounding changed.
  Tensor gradient{};
};

/// Counts each code's latents and gives the gradient of mean (sg(z) - e)^2. With `ema_counts` the
/// gradient is zero, and instead each vector in use moves to the running mean of its latents.
/// With `revive`, a vector that no latent chose moves onto the latent in row `revival_row`.
struct LearnCodebook {
  Tensor latents;
  View<float> codebook;
  Index dim = 0;
  View<const Code> codes;
  View<const TrainState> state;
  View<float> gradient;
  View<std::int32_t> counts;
  View<float> ema_counts{};
  float ema_decay = 0;
  bool revive = false;
};

/// losses[i] = the sum over image i of the squared error, the absolute error or the binary
/// cross-entropy, and the gradient is of `weight` x their total. For the last, the output is
/// logits. errors[i] is always the sum of the squared errors, there of the logits' sigmoids.
struct PixelLoss {
  enum class Kind : std::uint8_t { kSquared, kAbsolute, kCrossEntropy };

  Kind kind = Kind::kSquared;
  Tensor output;
  View<const float> target;
  float weight = 0;
  View<const TrainState> state;
  View<float> errors;
  View<float> losses;
  Tensor gradient;
};

/// The contrastive loss (NT-Xent). Rows 2k and 2k + 1 of `points` are partners, and each row picks
/// among the others by a softmax of (the mean of their products) / temperature. losses[i] is minus
/// the logarithm of its partner's chance, and the gradient is of `weight` x the mean loss.
struct NtXent {
  Tensor points;
  float temperature = 1;
  float weight = 0;
  View<const TrainState> state;
  View<float> losses;  ///< At most kMaxBatch.
  Tensor gradient;
};

/// Splits a batch of index maps between the two medoids with the least total Hamming distance,
/// found by trying every pair, and scores the split. A galaxy alone in its cluster scores 0, as
/// does a batch of identical maps.
struct Silhouette {
  View<const Code> codes;
  Index batch = 0;
  View<float> score;  ///< One number.
  View<float> slope;  ///< batch x batch: d score / d (mismatches from i to j), the split held.
};

/// From step `start`, adds the gradient of `weight` x (1 - silhouette). Matching codes have no
/// gradient, so each latent stands for softmax(-|z - e|^2 / temperature) over the codebook and
/// matches another galaxy's code with that probability.
struct SilhouetteGradient {
  Tensor latents;
  View<const float> codebook;
  Index dim = 0;
  View<const Code> codes;
  Index batch = 0;
  View<const float> slope;
  float weight = 0;
  float temperature = 1;
  std::int32_t start = 0;
  View<const TrainState> state;
  Tensor latent_gradient;
};

/// One Adam update (beta 0.9 and 0.999, epsilon 1e-8) of all parameters, with the loss scale
/// divided out. With `skip_overflow`, a gradient that is not finite sets `overflow` instead.
struct Adam {
  View<float> weights;
  View<const float> gradients;
  View<float> mean;
  View<float> variance;
  Tensor rounded;  ///< If not empty, receives the new weights in the activations' type.
  float learning_rate = 0;
  bool skip_overflow = false;
  View<TrainState> state;
  /// If not 0, the rate climbs over the first fiftieth of these steps and falls as a cosine to 0.
  std::int32_t anneal_steps = 0;
  /// As in AdamW, a weight first shrinks by this times the rate, once it has had a gradient.
  float weight_decay = 0;
};

/// The total of `sums` over `count`, or 0 if there are none.
struct Mean {
  View<const float> sums{};
  Index count = 1;
};

/// Writes history[step] and advances the state by `advance_state`. With `codes` but no
/// `silhouette`, the record's is NaN.
struct EndStep {
  Mean error{};
  Mean latent_error{};
  View<const Code> codes{};  ///< Empty if the model has no quantiser.
  Index codebook = 0;
  View<const float> silhouette{};
  std::array<Mean, kMaxTerms> terms{};
  bool scale_loss = false;
  View<StepRecord> history{};
  View<TrainState> state{};
};

/// Codes as bit planes. Bit p of planes[(word * bits + b) * stride + galaxy] is bit b of the
/// galaxy's code at position 64 * word + p. Two codes differ where any plane does, so a distance is
/// the popcount of the ORed XORs: for the paper's 64 codes of 16, four XORs and one popcount.
struct BitPlanes {
  View<const std::uint64_t> planes;
  Index stride = 0;  ///< A multiple of PackedCodes::kBlock.
  Index words = 0;
  Index bits = 0;
};

/// distances[i, j] = the positions at which galaxies first_row + i and j differ.
struct Hamming : BitPlanes {
  Index first_row = 0;
  Index rows = 0;
  Index columns = 0;  ///< A multiple of PackedCodes::kBlock, at most `stride`.
  View<std::uint8_t> distances;
};

/// Neighbouring clusters, and the neighbouring galaxies that they hold.
struct ClusterRange {
  Index first = 0;
  Index last = 0;  ///< One past.
  Index first_galaxy = 0;
  Index last_galaxy = 0;

  [[nodiscard]] VQ_HOST_DEVICE Index count() const { return last - first; }
  [[nodiscard]] VQ_HOST_DEVICE Index galaxies() const { return last_galaxy - first_galaxy; }
};

struct ClosePair {
  std::int32_t row = 0;
  std::int32_t column = 0;
  std::int64_t sum = 0;  ///< Over their members' pairs, of the mismatches or of their squares.
};

/// Sums the Hamming distances between each row cluster and each column cluster that comes before
/// it, and lists, in any order, the pairs that are `within_reach`. A pair's reach is the greater of
/// the row's and, if `mutual`, the column's, or else their `mean_reach`. The distances are not
/// stored. `count` receives the number of such pairs, even if `pairs` has no room for them all.
struct ClosePairs : BitPlanes {
  bool ward = false;                ///< Else average linkage, which does not square.
  View<const std::int32_t> starts;  ///< Each cluster's first galaxy, then the number of galaxies.
  View<const std::int32_t> owners;  ///< Each galaxy's cluster.
  View<const float> spreads;        ///< For Ward: each cluster's sum with itself / its size^2.
  View<const float> reaches;
  bool mutual = false;
  ClusterRange rows;
  ClusterRange columns;
  View<ClosePair> pairs;
  View<std::uint32_t> count;
};

/// One galaxy's image among those of a batch, which may differ in size. A pixel that is not finite
/// is missing. Any other bands follow the first.
struct BatchedImage {
  const float* pixels = nullptr;
  std::int32_t height = 0;
  std::int32_t width = 0;
  bool sky_removed = false;
  Sky border_sky{0, NAN};  ///< For Measure, if it is already known.
  Psf psf{};               ///< For Measure.
  /// For Measure: each pixel's inverse variance over the sky's, or null if they are all alike.
  const float* worth = nullptr;
  std::int32_t slot = 0;  ///< The place of its results, which no other image of the batch has.
};

struct ImageBatch {
  View<const BatchedImage> images{};
  Index longest = 0;  ///< No image has a longer side,
  Index widest = 0;   ///< and none has a longer short side.
};

/// The steps of Standardise that an ablation can leave out, and its lens.
struct StampStyle {
  bool deblend = true;
  bool stretch = true;
  bool resize = true;
  bool round = true;
  bool fisheye = false;  ///< It keeps the neighbours, and half of the flattening.
};

/// The galaxy at the centre of each image, without its sky, stretched, laid along the x axis, made
/// rounder and brought to a standard size, as galaxy/standardise.hpp lays down. Nothing outside the
/// largest circle about the centre is looked at, so a rotated image gives the same stamp. Other
/// bands lose their own sky, and take all else from the first, which keeps the colours. A blank
/// image's stamp is left as it was.
struct Standardise : ImageBatch {
  StampStyle style{};
  Index side = 0;  ///< 0 for the findings alone.
  Index bands = 1;
  View<float> stamps{};
  View<Findings> findings{};
};

/// The structure of the galaxy at the centre of each image, with its sky and its neighbours taken
/// out, as galaxy/structure.hpp lays down.
struct Measure : ImageBatch {
  View<Structure> structures{};
  View<const galaxy::SersicTable> profiles{};
  bool bulge_disc = false;  ///< Those are fitted too.
};

// Each back end must have a `plan` for every operation in this list.
// clang-format off
#define VQ_EACH_OPERATION(ENTRY) \
  ENTRY(Pointwise) ENTRY(Convolve) ENTRY(WeightGradient) ENTRY(BiasGradient) ENTRY(Activate) \
  ENTRY(Concatenate) ENTRY(Pool) ENTRY(Upsample) ENTRY(RingPool) ENTRY(Centre) ENTRY(Normalise) \
  ENTRY(NormaliseChannels) ENTRY(Attend) ENTRY(Shuffle) ENTRY(Gather) ENTRY(Views) \
  ENTRY(Quantise) ENTRY(StraightThrough) ENTRY(AddStage) ENTRY(QuantiseScalars) \
  ENTRY(LearnCodebook) ENTRY(PixelLoss) ENTRY(NtXent) ENTRY(Silhouette) \
  ENTRY(SilhouetteGradient) ENTRY(Adam) ENTRY(EndStep) ENTRY(Hamming) ENTRY(ClosePairs) \
  ENTRY(Standardise) ENTRY(Measure)
// clang-format on

/// Lets every name in a list have a comma before it.
template <class Unused, class... Operations>
using VariantOf = std::variant<Operations...>;

#define VQ_AFTER_COMMA(Name) , Name
using OperationSpec = VariantOf<void VQ_EACH_OPERATION(VQ_AFTER_COMMA)>;
#undef VQ_AFTER_COMMA

inline std::string_view name_of(const OperationSpec& spec) {
#define VQ_QUOTED(Name) #Name,
  return std::array{VQ_EACH_OPERATION(VQ_QUOTED)}.at(spec.index());
#undef VQ_QUOTED
}

}  // namespace vqmorph
