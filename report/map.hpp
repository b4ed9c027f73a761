// The report's map, and its strangest galaxies. Each table ends with the ids to be pictured.
#pragma once

#include "explore/atlas.hpp"
#include "report/sections.hpp"

namespace vqmorph {

/// A sample of the galaxies with their places, as NAME_x and NAME_y. In each cell of a grid, the
/// one nearest its middle is `pictured`.
io::Table map_table(const Clustering& clustering, const Places& places, const std::string& name);

/// The highest anomalies among the galaxies without flag 32, and then among those with it.
io::Table strangest_table(const Clustering& clustering, const io::Reals& anomaly);

}  // namespace vqmorph
