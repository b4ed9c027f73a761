#include "cluster/names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace vqmorph {
namespace {

using enum Trait;

/// A T-type, as the trait has it.
constexpr float stage(float ttype) { return (ttype + 5) / 15; }

bool is_irregular(const Traits& traits) {
  return traits[kIrregular] > 0.33F && traits[kSpiral] < 0.4F;
}

/// A disc of a late kind whose structure cannot be seen.
bool is_smooth_disc(const Traits& traits) { return traits[kStage] > stage(1); }

/// Whether the image is too poor to show that there is no bar, or to part an elliptical from a
/// lenticular. It is not if the model does not say.
bool hides_detail(const Traits& traits) {
  const auto under = [&](Trait trait, double least) {
    return std::lerp(column_of(trait).low, column_of(trait).high, traits[trait]) <
           std::log10(least);
  };
  return under(kResolution, 1.8) || under(kDepth, 60);
}

/// A class is named for a feature that nearly half of it has.
bool shows(const Traits& mean, Trait trait) { return mean[trait] > 0.48F; }

struct Phrase {
  std::vector<std::string_view> words;
  std::vector<std::string_view> with{};

  void add_if(bool wanted, std::string_view word) {
    words.insert(words.end(), wanted ? 1 : 0, word);
  }
  void with_if(bool wanted, std::string_view feature) {
    with.insert(with.end(), wanted ? 1 : 0, feature);
  }
};

Phrase edge_on_phrase(const Traits& mean) {
  if (!mean.has(kLate) && !is_smooth_disc(mean)) {
    return {{hides_detail(mean) ? "edge-on early types" : "edge-on lenticulars"}};
  }
  Phrase phrase;
  phrase.add_if(mean[kFlattening] > 0.8F, "thin");
  phrase.add_if(!mean.has(kLate), "smooth");
  phrase.words.emplace_back("edge-on discs");
  phrase.with_if(mean[kBulge] > 0.3F, "bulges");
  phrase.with_if(shows(mean, kDust), "dust lanes");
  phrase.with_if(mean[kBulge] < 0.2F && phrase.with.empty(), "little or no bulge");
  return phrase;
}

Phrase late_phrase(const Traits& mean) {
  const char* plain = hides_detail(mean) ? "late types" : "late-type discs";
  const char* spiral_or_disc = mean[kSpiral] > 0.35F ? "spirals" : plain;
  Phrase phrase;
  phrase.add_if(mean[kFlattening] > 0.5F, is_irregular(mean) ? "elongated" : "inclined");
  phrase.add_if(mean[kFlattening] < 0.25F && !is_irregular(mean), "face-on");
  phrase.add_if(shows(mean, kBar), "barred");
  if (mean[kClumpy] > 0.4F || is_irregular(mean)) {
    phrase.words.emplace_back(mean[kClumpy] > 0.4F ? "clumpy discs" : "irregulars and dwarf discs");
    return phrase;
  }
  const bool dwarf = mean[kStage] > stage(6);
  phrase.words.emplace_back(dwarf ? "very late discs" : spiral_or_disc);
  phrase.with_if(shows(mean, kRing), "rings");
  phrase.with_if(mean.has(kSpiral) && mean[kOpenness] > 0.55F * mean[kSpiral], "open arms");
  phrase.with_if(mean.has(kSpiral) && mean[kOpenness] < 0.33F * mean[kSpiral], "tight arms");
  phrase.with_if(shows(mean, kDust), "dust lanes");
  return phrase;
}

Phrase early_phrase(const Traits& mean) {
  Phrase phrase;
  phrase.add_if(mean[kFlattening] < 0.24F, "round");
  phrase.add_if(mean[kFlattening] > 0.5F, "elongated");
  phrase.add_if(shows(mean, kBar), "barred");
  if (hides_detail(mean)) {
    phrase.words.emplace_back("early types");
  } else if (is_smooth_disc(mean)) {
    phrase.words.emplace_back("smooth discs");
  } else if (mean[kStage] < stage(-2)) {
    phrase.words.emplace_back("ellipticals");
  } else {
    phrase.words.emplace_back(mean[kStage] > stage(-1) ? "lenticulars"
                                                       : "ellipticals and lenticulars");
  }
  phrase.with_if(shows(mean, kRing), "rings");
  return phrase;
}

Phrase phrase_of(const Traits& mean) {
  if (!mean.trusted) {
    return {{mean.has(kArtefact) ? "stars or artefacts" : "uncertain objects"}};
  }
  if (shows(mean, kMerger)) {
    return {{shows(mean, kDisturbed) ? "mergers" : "mergers and close pairs",
             mean.has(kLate) ? "of late types" : "of smooth galaxies"}};
  }
  if (shows(mean, kDisturbed)) {
    return {{"disturbed", mean.has(kLate) ? "late types" : "early types"}};
  }
  if (shows(mean, kEdgeOn)) {
    return edge_on_phrase(mean);
  }
  return mean.has(kLate) ? late_phrase(mean) : early_phrase(mean);
}

std::string name_of(const Traits& mean) {
  const Phrase phrase = phrase_of(mean);
  std::string name =
      fmt::format("{}{}{}", fmt::join(phrase.words, " "), phrase.with.empty() ? "" : " with ",
                  fmt::join(phrase.with, " and "));
  // These two catch the eye even in a minority.
  const float most = std::max(mean[kMerger], mean[kDisturbed]);
  if (!mean.trusted || most < 0.28F || shows(mean, kMerger) || shows(mean, kDisturbed)) {
    return name;
  }
  return name + (most == mean[kMerger] ? ", many in pairs" : ", many disturbed");
}

struct Comparison {
  Trait trait;
  std::string_view less;
  std::string_view more;
  float unit;  ///< A difference that is easy to see.
};

constexpr std::array kComparisons{Comparison{kFlattening, "rounder", "flatter", 0.12F},
                                  Comparison{kBulge, "smaller bulges", "larger bulges", 0.12F},
                                  Comparison{kSpiral, "fainter arms", "clearer arms", 0.25F},
                                  Comparison{kBar, "fewer bars", "more bars", 0.25F},
                                  Comparison{kRing, "fewer rings", "more rings", 0.25F},
                                  Comparison{kDust, "less dust", "more dust", 0.25F},
                                  Comparison{kMerger, "fewer pairs", "more pairs", 0.2F},
                                  Comparison{kDisturbed, "less disturbed", "more disturbed", 0.15F},
                                  Comparison{kIrregular, "more regular", "less regular", 0.15F}};

/// Parts classes of one name in two, by the trait in which they differ most. False if none does.
bool tell_apart(const Members& alike, std::span<const Traits> means,
                std::vector<std::string>& names) {
  const Comparison* best = nullptr;
  float widest = 0.2F;
  float middle = 0;
  for (const Comparison& way : kComparisons) {
    const auto value = [&](Index i) { return means[i][way.trait]; };
    const auto [low, high] = std::ranges::minmax(alike, {}, value);
    const std::string& name = names[low];
    const bool said =
        name.find(way.less) != std::string::npos || name.find(way.more) != std::string::npos;
    if (const float range = (value(high) - value(low)) / way.unit;
        range > widest && value(high) > way.unit && !said) {
      best = &way;
      widest = range;
      middle = (value(low) + value(high)) / 2;
    }
  }
  if (best == nullptr) {
    return false;
  }
  for (const Index i : alike) {
    names[i] += fmt::format(", {}", means[i][best->trait] > middle ? best->more : best->less);
  }
  return true;
}

}  // namespace

std::string_view type_of(const Traits& traits) {
  if (!traits.trusted) {
    return traits.has(kArtefact) ? "star or artefact" : "uncertain";
  }
  if (traits.has(kClumpy) && traits[kClumpy] > traits[kMerger]) {
    return "clumpy disc";
  }
  if (traits.has(kMerger) || traits.has(kDisturbed)) {
    return traits.has(kMerger) ? "merger" : "disturbed";
  }
  if (traits.has(kEdgeOn)) {
    return "edge-on disc";
  }
  if (hides_detail(traits) && !traits.has(kBar) && !traits.has(kRing)) {
    return traits.has(kLate) ? "late type" : "early type";
  }
  if (!traits.has(kLate)) {
    if (traits[kStage] < stage(-1.6F)) {
      return "elliptical";
    }
    if (is_smooth_disc(traits)) {
      return "smooth disc";
    }
    return traits.has(kBar) ? "barred lenticular" : "lenticular";
  }
  if (is_irregular(traits)) {
    return "irregular";
  }
  if (traits.has(kBar) || traits.has(kRing)) {
    return traits.has(kBar) ? "barred spiral" : "ringed spiral";
  }
  return traits[kSpiral] > 0.35F ? "spiral" : "late-type disc";
}

Traits mean_traits(std::span<const Traits> traits, const Members& rows) {
  Traits mean{.trusted = std::ranges::any_of(rows, [&](Index row) { return traits[row].trusted; })};
  std::array<double, kTraitCount> sums{};
  double count = 0;
  for (const Index row : rows) {
    if (traits[row].trusted == mean.trusted) {
      std::ranges::transform(sums, traits[row].values, sums.begin(), std::plus());
      ++count;
    }
  }
  std::ranges::transform(sums, mean.values.begin(),
                         [&](double sum) { return static_cast<float>(sum / count); });
  return mean;
}

std::vector<std::string> name_classes(std::span<const Traits> means) {
  constexpr int kMaxComparisons = 2;
  std::vector<std::string> names;
  for (const Traits& mean : means) {
    names.push_back(name_of(mean));
  }
  for (int round = 0; round <= kMaxComparisons; ++round) {
    std::map<std::string, Members> by_name;
    for (Index i = 0; i < std::ssize(names); ++i) {
      by_name[names[i]].push_back(i);
    }
    for (const auto& [name, alike] : by_name) {
      if (alike.size() > 1 && (round == kMaxComparisons || !tell_apart(alike, means, names))) {
        for (Index number = 0; const Index i : alike) {
          names[i] += fmt::format(" ({})", ++number);
        }
      }
    }
  }
  return names;
}

}  // namespace vqmorph
