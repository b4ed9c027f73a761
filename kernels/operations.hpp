// What a back end must be able to do. Each struct names the operands of one operation and states
// its result; tests/conformance holds every back end to these statements. All tensors of one
// operation share a type unless it says otherwise. Ties go to the lowest index, and sums are made
// in a fixed order, so an operation repeats bit for bit.
#pragma once

#include <cstdint>
#include <variant>

#include "base/findings.hpp"
#include "kernels/conv_shape.hpp"
#include "kernels/tensor.hpp"
#include "kernels/view_style.hpp"

namespace vqmorph {

inline constexpr Index kMaxBatch = 1024;
inline constexpr Index kMaxCodebook = 4096;
inline constexpr Index kMaxViewSide = 64;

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
  float cross_entropy = 0;  ///< Mean over pixels.
  float pair_loss = 0;      ///< Mean over views.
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

/// Each coarse pixel is the largest of the 2x2 fine pixels under it, or their sum.
struct Pool {
  Index size = 0;  ///< Of the fine map.
  Index channels = 0;
  bool sum = false;
  Tensor fine;
  Tensor coarse;
};

/// Copies each coarse pixel to the 2x2 fine pixels under it: upsampling, whose gradient is Pool's
/// sum. With `winners`, only to the one where that is largest, and 0 to the rest: the gradient of
/// Pool's maximum.
struct Upsample {
  Index size = 0;  ///< Of the fine map.
  Index channels = 0;
  Tensor coarse;
  Tensor fine;
  Tensor winners{};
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

/// Divides each row by sqrt(its mean square + kEpsilon). Given the `gradient` of that result, the
/// output is instead the gradient of the input.
struct Normalise {
  static constexpr float kEpsilon = 1e-6F;

  Index length = 0;  ///< Of a row.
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
/// latents, which passes straight through.
struct StraightThrough {
  Tensor latents;
  View<const float> codebook;
  Index dim = 0;
  View<const Code> codes;
  float commitment = 0;
  View<const TrainState> state;
  Tensor quantised_gradient;
  Tensor latent_gradient;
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

/// errors[i] = the sum of (output - target)^2 over image i, and the gradient of `weight` x their
/// total. With `entropies`, the output is logits: the errors are of their sigmoids, entropies[i] is
/// the image's binary cross-entropy, and the gradient is of `weight` x the total of those.
struct PixelLoss {
  Tensor output;
  View<const float> target;
  float weight = 0;
  View<const TrainState> state;
  View<float> errors;
  Tensor gradient;
  View<float> entropies{};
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
};

/// Writes history[step] and advances the state by `advance_state`. A model with no quantiser leaves
/// `counts` empty, and its record holds the pixels' losses alone. With `counts` but no
/// `silhouette`, the record's is NaN.
struct EndStep {
  View<const float> image_errors;
  Index pixels = 0;  ///< In the batch.
  View<const float> latent_errors;
  Index dim = 0;
  View<const std::int32_t> counts;
  View<const float> silhouette;
  bool scale_loss = false;
  View<StepRecord> history;
  View<TrainState> state;
  View<const float> entropies{};
  View<const float> pair_losses{};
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
  double seeing = 0;       ///< For Measure: the full width at half maximum, or 0 to fit it.
  std::int32_t slot = 0;   ///< The place of its results, which no other image of the batch has.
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
};

using OperationSpec =
    std::variant<Pointwise, Convolve, WeightGradient, BiasGradient, Pool, Upsample, RingPool,
                 Centre, Normalise, Shuffle, Gather, Views, Quantise, StraightThrough,
                 LearnCodebook, PixelLoss, NtXent, Silhouette, SilhouetteGradient, Adam, EndStep,
                 Hamming, ClosePairs, Standardise, Measure>;

}  // namespace vqmorph
