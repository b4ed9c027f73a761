#pragma once

namespace vqmorph::io {

/// Teaches libhdf5 to read what h5py writes with compression="lzf".
void register_lzf_filter();

}  // namespace vqmorph::io
