// Each command's options, as parsed, and the function that carries it out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cluster/uneven.hpp"
#include "io/results/codes_file.hpp"
#include "prep/prepare.hpp"
#include "tools/console.hpp"
#include "vq/config.hpp"

namespace vqmorph {

struct CommonOptions {
  io::Path output;
  std::string device = "auto";
  int threads = 0;  ///< 0 for all cores.
  std::optional<std::uint64_t> seed;
  bool force = false;
  Console console;
};

struct Measuring {
  bool off = false;
  double seeing = 0;
};

struct TrainOptions {
  Measuring measuring;
  io::Sources sources;
  Preprocessing preprocessing;
  std::string precision = "auto";
  NetworkConfig network;
  TrainConfig training;
  bool fit_batch = false;  ///< Shrink the batch if there are too few galaxies for it.
  bool profile = false;
  bool resume = false;
  double checkpoint_seconds = 10;
  Index sample = 0;  ///< The most galaxies to train on; 0 for what fits in half the memory.
};

struct EncodeOptions {
  Measuring measuring;
  io::Path model;
  io::Sources sources;
};

struct HclusterOptions {
  io::Path codes;
  std::string method = "divisive";
  Index clusters = 0;
  double threshold = kUnevenThreshold;
  io::Path labels;
  std::string labels_id;
  std::vector<std::string> planes;
  io::Sources images;
  io::Path model;
  bool no_report = false;
};

void run_train(const CommonOptions& common, TrainOptions options);
void run_encode(const CommonOptions& common, const EncodeOptions& options);
void run_prepare(const CommonOptions& common, const io::Sources& sources,
                 const Preprocessing& preprocessing);
void run_simulate(const CommonOptions& common, Index count);
void run_cluster(const CommonOptions& common, const HclusterOptions& options);
void run_assign(const CommonOptions& common, const io::Path& classes, const io::Path& codes);
void run_similar(const io::Path& codes, const std::string& id, Index count);

}  // namespace vqmorph
