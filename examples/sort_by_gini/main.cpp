// Lists the galaxies in any images that vqtrain reads, from the lowest Gini coefficient up.
// Usage: sort_by_gini INPUT...
#include <cmath>
#include <iostream>
#include <map>

#include "io/stamp_reader.hpp"
#include "measure/structure.hpp"

int main(int argc, char** argv) try {
  const vqmorph::io::StampReader reader({.inputs = {argv + 1, argv + argc}});
  std::multimap<double, std::string> by_gini;
  reader.read({[&](const vqmorph::io::Stamp& stamp) {
    const double gini = stamp.fault.empty() ? vqmorph::measure_structure(stamp.image).gini : NAN;
    if (std::isnan(gini)) {
      std::cerr << stamp.id << " cannot be measured " << stamp.fault << '\n';
    } else {
      by_gini.emplace(gini, stamp.id);
    }
  }});
  for (const auto& [gini, id] : by_gini) {
    std::cout << id << ' ' << gini << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
