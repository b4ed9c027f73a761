#include "pipeline/classes/classifier.hpp"

#include "pipeline/encoding/trait_columns.hpp"
#include "pipeline/recipes/builtin.hpp"

namespace vqmorph {

const Centres& Classifier::required_centres() const {
  if (!centres) {
    fail("there are too many classes to assign to: classes x positions x codes is over {}",
         Centres::kMaxShares);
  }
  return *centres;
}

void Classifier::require_same_model(const io::CodesFile& codes, const io::Path& name,
                                    const Observer& observer) const {
  const auto named = [](const std::string& checksum) {
    return checksum.empty() ? "an unnamed model" : "the model " + checksum;
  };
  if (codes.provenance.model_checksum != provenance.model_checksum) {
    fail("{}: these codes are from another model than the classes: {}, not {}{}", name.string(),
         named(codes.provenance.model_checksum), named(provenance.model_checksum),
         advice_on_model(provenance.model_checksum));
  }
  if (codes.codes.positions != required_centres().positions) {
    fail("{}: these codes are from another model than the classes: they have {} positions, not {}",
         name.string(), codes.codes.positions, required_centres().positions);
  }
  if (hierarchy && hierarchy->anchored && traits_in(codes.measurements).empty()) {
    fail("{}: these classes need p_late and the other columns of types, as encoding wrote them",
         name.string());
  }
  if (codes.provenance.model_checksum.empty()) {
    observer.warn(
        "neither the codes nor the classes name their model, so they are taken to share one");
  }
}

io::Table Classifier::assign(const io::CodesFile& codes) const {
  const Centres& known = required_centres();
  const std::vector<Assignment> found = known.assign(
      codes.codes, hierarchy ? hierarchy->place(codes.codes, traits_in(codes.measurements))
                             : std::vector<Placement>());
  io::Table table{io::id_column(codes.ids),
                  io::column_of<io::Integers>("cluster", found, &Assignment::cluster),
                  io::column_of<io::Reals>("confidence", found, &Assignment::confidence),
                  io::column_of<io::Reals>("distance", found, &Assignment::distance),
                  io::column_of<io::Reals>("margin", found, &Assignment::margin),
                  io::column_of<io::Reals>("outlier", found, &Assignment::outlier),
                  io::column_of<io::Integers>("next_cluster", found, &Assignment::next_cluster)};
  table = io::side_by_side(std::move(table), types_and_flags(codes.measurements));
  table = io::side_by_side(std::move(table), atlas ? atlas->columns(codes) : io::Table());
  return io::side_by_side(std::move(table), codes.positions);
}

}  // namespace vqmorph
