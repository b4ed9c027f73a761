// Reading a galaxy whose bands are in several files.
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "io/images/band_stack.hpp"
#include "io/images/file_groups.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {
namespace {

/// Stacks are read this many galaxies at a time, from each band's file in turn.
constexpr Index kBlock = 64;

ReadOptions for_any_band(ReadOptions options) {
  options.band.clear();
  options.usual_band.clear();
  return options;
}

/// Some galaxies of one band's file, as they come.
class BandRows {
 public:
  BandRows(const ImageFile& file, ReadOptions options, Range rows) : file_(file.path) {
    options.box = kMaxBox;  // Its pixels may be finer.
    read_file_stamps(
        file, options,
        {.consume = [&](Stamp stamp) { stamps_.push_back(std::move(stamp)); }, .rows = rows});
  }

  /// The one in the same row as `lead`. Stacks that have their own ids must agree on them.
  [[nodiscard]] const Stamp& beside(const Stamp& lead, Index row) const {
    const auto own_id = [](const Stamp& stamp) {
      return stamp.id.starts_with(stem_of(stamp.file)) ? "" : stamp.id;
    };
    const Stamp* found = row < std::ssize(stamps_) ? &stamps_[row] : nullptr;
    if (found != nullptr && !found->fault.empty()) {
      bad_file(lead.file, "{}: {}", file_, found->fault);
    }
    if (found == nullptr || own_id(*found) != own_id(lead)) {
      bad_file(lead.file, "{} does not have it in the same row", file_);
    }
    return *found;
  }

 private:
  std::string file_;
  std::vector<Stamp> stamps_;
};

void read_stacked(const FileGroup& group, const BandChoice& choice, const ReadOptions& options,
                  const StampSink& sink) {
  Index galaxies = sink.rows.first + 1;
  bool counted = false;
  // Bands with no WCS must be of one size, so the box is cut only once they are stacked.
  ReadOptions first_extent = options;
  first_extent.box = options.box > 0 ? kMaxBox : 0;
  for (Index first = sink.rows.first; !counted || first < std::min(galaxies, sink.rows.last);
       first += kBlock) {
    const Range rows{first, std::min(first + kBlock, sink.rows.last)};
    std::map<Index, BandRows> others;
    Index row = -1;
    const auto consume = [&](Stamp stamp) {
      const Stamp lead = stamp;
      stamp.fault = !lead.fault.empty() ? lead.fault : fault_of([&] {
        stack_bands(stamp, choice, [&](Index band) {
          return band == choice.wanted.front()
                     ? lead
                     : others.try_emplace(band, group.bands[band], options, rows)
                           .first->second.beside(lead, row);
        });
      });
      sink.consume(std::move(stamp));
    };
    const auto wanted = [&](const std::string& id) {
      ++row;
      return sink.wanted(id);
    };
    const auto expect = [&](Index count) {
      if (!counted) {
        sink.expect(galaxies = count);
      }
    };
    read_file_stamps(group.bands[choice.wanted.front()], first_extent,
                     {consume, wanted, expect, rows});
    counted = true;
  }
}

}  // namespace

bool require_bands(const std::vector<FileGroup>& groups, const ReadOptions& options) {
  std::set<std::string> names;
  for (const FileGroup& group : groups) {
    if (group.bands.size() > 1 && !missing_band(group.band_names(), options)) {
      return true;
    }
    for (const ImageFile& file : group.bands.size() > 1 ? group.bands : std::vector<ImageFile>()) {
      names.insert(plain_band(file.band));
    }
  }
  // A lone file may have been the only one to have the band.
  const auto has_it = [&](const FileGroup& group) {
    return !missing_band(group.band_names(), options);
  };
  if (!names.empty() && std::ranges::none_of(groups, has_it)) {
    fail("the files are of several bands, and no galaxy has {}; give `band` from among {}",
         fmt::join(named_bands(options), ","), fmt::join(names, ", "));
  }
  return !names.empty();
}

void read_group_stamps(const FileGroup& group, const ReadOptions& options, bool strict,
                       StampSink sink) {
  const ImageFile& first = group.bands.front();
  const Texts names = group.band_names();
  const auto lacks = (strict || !options.band.empty()) && !first.band.empty()
                         ? missing_band(names, options)
                         : std::nullopt;
  const BandChoice choice =
      lacks || names.size() == 1
          ? BandChoice()
          : choose_bands(first.path, names, std::ssize(names), options, sink.with_colours);
  const ImageFile& lead = group.bands[choice.wanted.front()];
  const std::string stem = stem_of(lead.path);
  if (!group.id.empty()) {
    const auto renamed = [&group, stem](const std::string& id) {
      return id == stem || id.starts_with(stem + ':') ? group.id + id.substr(stem.size()) : id;
    };
    sink.wanted = [renamed, wanted = sink.wanted](const std::string& id) {
      return wanted(renamed(id));
    };
    sink.consume = [renamed, consume = sink.consume](Stamp stamp) {
      stamp.id = renamed(stamp.id);
      consume(std::move(stamp));
    };
  }
  if (!sink.worth_opening(group.id.empty() ? stem : group.id)) {
    return;
  }
  if (lacks) {
    if (sink.rows.within(1).count() > 0 && sink.wanted(stem)) {
      sink.consume(
          {stem,
           lead.path,
           {},
           fmt::format("has no file of the band {}, only {}", *lacks, fmt::join(names, ", "))});
    }
  } else if (choice.wanted.size() + choice.colours.size() > 1) {
    read_stacked(group, choice, for_any_band(options), sink);
  } else {
    read_file_stamps(lead, names.size() == 1 ? options : for_any_band(options), sink);
  }
}

}  // namespace vqmorph::io
