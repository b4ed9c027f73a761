#pragma once

#include "io/stamp_reader.hpp"
#include "tools/saved_model.hpp"
#include "tools/sharded_job.hpp"

namespace vqmorph {

class ChosenDevice;

/// Writes codes.fits and skipped.csv into the folder of a run, on a device that has been checked.
ShardedJob::Result encode_run(CommonOptions common, const SavedModel& model,
                              const io::StampReader& reader, const ChosenDevice& device,
                              Measuring measuring);

}  // namespace vqmorph
