#include "io/images/file_groups.hpp"

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "io/images/bands.hpp"
#include "io/images/file_names.hpp"
#include "io/images/fits_images.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {
namespace {

/// What a file's name and header say.
struct Clues {
  Index file = 0;
  FileName name;
  std::string band{};  ///< From the header.
  Role role = Role::kScience;
  bool several_bands = false;
  SkyPoint centre{};
  double pixel_scale = 0;
  bool picture = false;
  bool table = false;  ///< It is a FITS file with no image.
};

using Cluster = std::vector<Clues>;

void read_header(const Path& path, Clues& clues) {
  clues.picture = is_picture_name(path);
  fault_of([&] {
    if (format_of(path) != ImageFormat::kFits) {
      return;
    }
    const FitsContents contents = list_contents(FitsFile::open(path));
    const std::vector<DescribedHdu>& hdus =
        contents.images.empty() ? contents.others : contents.images;
    if (hdus.empty()) {
      clues.table = true;
      return;
    }
    const DescribedHdu& hdu = hdus.front();
    clues.role = hdu.role;
    clues.several_bands =
        !hdu.plane_bands.empty() || std::ranges::any_of(hdus, [&](const DescribedHdu& other) {
          return other.band != hdu.band || (other.name != hdu.name && contents.named_by_band &&
                                            wavelength_of(plain_band(other.name)));
        });
    clues.band = clues.several_bands ? "" : hdu.band;
    clues.name = FileName(path, clues.band);
    if (const std::optional<Wcs> wcs = Wcs::of(path, *hdu.header)) {
      const PixelPoint middle{static_cast<double>(hdu.width() - 1) / 2,
                              static_cast<double>(hdu.height() - 1) / 2};
      clues.centre = wcs->to_sky(middle);
      clues.pixel_scale = wcs->pixel_scale(middle);
    }
  });
}

std::string key_of(const FileName& name) {
  return fmt::format("{}/{}/{}", name.folder, name.name, name.letter);
}

bool may_be_related(const std::vector<Path>& files) {
  std::unordered_map<std::string, std::tuple<std::string, Role, bool>> tags;
  for (const Path& path : files) {
    const FileName name(path);
    const std::tuple own(name.band, name.role, is_picture_name(path));
    if (tags.try_emplace(key_of(name), own).first->second != own) {
      return true;
    }
  }
  // A few neighbours from each of a few places. A large packed file would be unpacked twice.
  constexpr std::size_t kPlaces = 8;
  constexpr std::size_t kNeighbours = 4;
  std::set<std::pair<std::string, Role>> kinds;
  for (std::size_t i = 0; i < files.size() && files.size() > 1; ++i) {
    std::error_code absent;
    if (i % std::max(files.size() / kPlaces, kNeighbours) < kNeighbours &&
        (std::filesystem::file_size(files[i], absent) < 1U << 24U || !is_packed_name(files[i]))) {
      Clues clues{0, FileName(files[i])};
      read_header(files[i], clues);
      kinds.emplace(plain_band(clues.band), clues.role);
    }
  }
  return kinds.size() > 1;
}

/// Cutouts of one galaxy are centred within a pixel or so of each other.
bool same_place(const Clues& a, const Clues& b) {
  return 3600 * separation(a.centre, b.centre) < 2 * std::max(a.pixel_scale, b.pixel_scale);
}

bool same_band(const Clues& a, const Clues& b) { return plain_band(a.band) == plain_band(b.band); }

/// Whether the science files are each of another band. Only then can they be one galaxy.
bool bands_differ(const Cluster& files) {
  std::set<std::string> bands;
  Index count = 0;
  for (const Clues& clues : files) {
    if (clues.role == Role::kScience) {
      ++count;
      bands.insert(plain_band(clues.band));
    }
  }
  return count < 2 || (!bands.contains("") && std::ssize(bands) == count);
}

/// Among files that differ only in their tags, the tags mean what they say, unless the headers
/// deny it. A file with no such neighbours may be called anything. Beside the data, a picture is
/// their preview, and a table is their catalogue.
void trust_names(Cluster& files, bool tagged) {
  const auto is_science = [](const Clues& clues) {
    return clues.role == Role::kScience && clues.name.role == Role::kScience && !clues.table;
  };
  const bool has_science = std::ranges::any_of(files, is_science);
  const bool has_data = std::ranges::any_of(
      files, [&](const Clues& clues) { return is_science(clues) && !clues.picture; });
  for (Clues& clues : files) {
    clues.role = has_data && (clues.picture || clues.table) ? Role::kOther : clues.role;
    clues.role = clues.role == Role::kScience && has_science ? clues.name.role : clues.role;
    clues.band =
        clues.band.empty() && tagged && !clues.several_bands ? clues.name.band : clues.band;
  }
}

std::vector<Cluster> cluster_by_name(std::vector<Clues> all) {
  std::unordered_set<std::string> lettered;
  std::map<std::string, Cluster> named;
  for (Clues& clues : all) {
    if (!clues.name.letter.empty()) {
      lettered.insert(clues.name.folder + '/' + clues.name.name);
    }
    named[key_of(clues.name)].push_back(std::move(clues));
  }
  const auto is_lettered = [&](const Cluster& files) {
    return lettered.contains(files[0].name.folder + '/' + files[0].name.name);
  };
  // If any galaxy's files are told apart by band, so is a galaxy that has only one.
  const bool tagged = std::ranges::any_of(named, [&](const auto& entry) {
    const Cluster& files = entry.second;
    return !is_lettered(files) && std::ranges::any_of(files, [&](const Clues& clues) {
      return !clues.name.band.empty() && !files[0].name.band.empty() &&
             clues.name.band != files[0].name.band;
    });
  });
  std::vector<Cluster> clusters;
  for (auto& [key, files] : named) {
    trust_names(files, tagged && !is_lettered(files));
    if (bands_differ(files)) {
      clusters.push_back(std::move(files));
      continue;
    }
    // Each image stands alone, with the weights and masks that have its own band or none.
    for (const Clues& image : files) {
      if (image.role == Role::kScience) {
        std::ranges::copy_if(
            files, std::back_inserter(clusters.emplace_back(Cluster{image})),
            [&](const Clues& other) {
              return other.role != Role::kScience &&
                     (other.name.band.empty() || other.name.band == image.name.band);
            });
      }
    }
  }
  return clusters;
}

bool join_if_bands_differ(Cluster& into, Cluster& from) {
  Cluster both = into;
  both.insert(both.end(), from.begin(), from.end());
  if (bands_differ(both)) {
    into = std::move(both);
    from.clear();
  }
  return from.empty();
}

/// Joins the clusters that are centred on one place or, with no WCS, are all that a folder holds.
void join_by_place(std::vector<Cluster>& clusters) {
  std::vector<std::pair<Clues, Cluster*>> placed;
  std::map<std::string, std::vector<Cluster*>> folders;
  for (Cluster& cluster : clusters) {
    if (cluster.front().centre.known()) {
      placed.emplace_back(cluster.front(), &cluster);
    } else {
      folders[cluster.front().name.folder].push_back(&cluster);
    }
  }
  std::ranges::stable_sort(placed, {}, [](const auto& entry) { return entry.first.centre.dec; });
  for (auto a = placed.begin(); a != placed.end(); ++a) {
    constexpr double kReach = 10.0 / 3600;
    for (auto b = a + 1; b != placed.end() && b->first.centre.dec < a->first.centre.dec + kReach;
         ++b) {
      // Simulations give all their galaxies one position, so a repeated band ends the search.
      if (a->second->empty() || (!b->second->empty() && same_place(a->first, b->first) &&
                                 !join_if_bands_differ(*a->second, *b->second))) {
        break;
      }
    }
  }
  for (const auto& [folder, members] : folders) {
    Cluster all;
    for (const Cluster* cluster : members) {
      all.insert(all.end(), cluster->begin(), cluster->end());
    }
    if (folders.size() > 1 && bands_differ(all)) {
      std::ranges::for_each(members, [](Cluster* cluster) { cluster->clear(); });
      *members.front() = std::move(all);
    }
  }
  std::erase_if(clusters, [](const Cluster& cluster) { return cluster.empty(); });
}

FileGroup group_of(const Cluster& cluster, const std::vector<Path>& files) {
  FileGroup group;
  for (const Clues& image : cluster) {
    if (image.role != Role::kScience) {
      continue;
    }
    ImageFile& file = group.bands.emplace_back(ImageFile{files[image.file], image.band});
    for (const Clues& other : cluster) {
      if (marks_bad_pixels(other.role) &&
          (other.band.empty() || image.band.empty() || same_band(other, image))) {
        file.sidecars.push_back({files[other.file], other.role});
      }
    }
  }
  if (group.bands.empty()) {  // Reading it will say that it is no galaxy.
    group.bands.push_back({files[cluster.front().file]});
  }
  return group;
}

}  // namespace

Texts FileGroup::band_names() const {
  Texts names;
  std::ranges::transform(bands, std::back_inserter(names), &ImageFile::band);
  return names;
}

std::vector<Path> FileGroup::all_files() const {
  std::vector<Path> all;
  for (const ImageFile& file : bands) {
    all.push_back(file.path);
    std::ranges::transform(file.sidecars, std::back_inserter(all), &ImageFile::Sidecar::path);
  }
  return all;
}

std::vector<FileGroup> group_files(const std::vector<Path>& files) {
  if (!may_be_related(files)) {
    return {};
  }
  std::vector<Clues> all;
  for (Index i = 0; i < std::ssize(files); ++i) {
    read_header(files[i], all.emplace_back(Clues{i, FileName(files[i])}));
  }
  std::vector<Cluster> clusters = cluster_by_name(std::move(all));
  join_by_place(clusters);
  std::map<std::string, Index> in_folder;
  std::map<std::string, Index> with_name;
  for (Cluster& cluster : clusters) {
    std::ranges::sort(cluster, {}, &Clues::file);
    ++in_folder[cluster.front().name.folder];
    ++with_name[cluster.front().name.name + cluster.front().name.letter];
  }
  std::ranges::sort(clusters, {}, [](const Cluster& cluster) { return cluster.front().file; });
  const bool banded =
      std::ranges::any_of(clusters, [](const Cluster& cluster) { return cluster.size() > 1; });
  std::vector<FileGroup> groups;
  for (const Cluster& cluster : clusters) {
    FileGroup& group = groups.emplace_back(group_of(cluster, files));
    // One folder for each galaxy, as in NGC1300/g.fits.
    const FileName& name = cluster.front().name;
    if (banded && in_folder[name.folder] == 1 &&
        (with_name[name.name + name.letter] > 1 || (name.name.empty() && group.bands.size() > 1))) {
      group.id = std::filesystem::absolute(Path(name.folder) / "file")
                     .lexically_normal()
                     .parent_path()
                     .filename();
    }
  }
  return groups;
}

}  // namespace vqmorph::io
