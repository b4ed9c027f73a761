// From files to a file, in memory that does not grow with the input. These can be shared among
// ranks, and started again where they stopped. Give only the first rank an observer that speaks.
#pragma once

#include "pipeline/distributed/sharded_job.hpp"
#include "pipeline/model.hpp"

namespace vqmorph {

/// Writes a codes file, and beside it the table of galaxies that were skipped.
void encode_to_file(const Model& model, io::Sources sources, const EncodeOptions& options,
                    const io::Destination& to, Ranks& ranks, const Observer& observer = {});

/// The same into a run's folder, as codes.fits and skipped.csv, on a device that has been checked.
JobResult encode_into_folder(const Model& model, const ImageSource& images,
                             const DeviceChoice& device, Measuring measuring,
                             const io::Path& folder, const Observer& observer);

/// Writes each galaxy's class as CSV or FITS, by the ending. `classes` is a tree.h5 or its folder,
/// and `run` a codes file or its folder.
void assign_to_file(const io::Path& classes, const io::Path& run, int threads,
                    const io::Destination& to, Ranks& ranks, const Observer& observer = {});

}  // namespace vqmorph
