#include "io/results/outputs.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/random.hpp"

namespace vqmorph::io {
namespace {

namespace fs = std::filesystem;

/// The system lifts it however the process ends.
class StagingLock {
 public:
  explicit StagingLock(const Path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW)),
        held_(flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {}
  StagingLock(const StagingLock&) = delete;
  StagingLock& operator=(const StagingLock&) = delete;
  ~StagingLock() { close(descriptor_); }
  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

/// A hidden folder in the nearest one that exists. Making it removes those that a killed process
/// left for the same results.
class Staging {
 public:
  explicit Staging(const Outputs::Plan& plan) : root_(make_root(plan)), lock_(root_) {
    // Only now that it is locked does it take a name that other processes clear away.
    const std::string name = root_.filename();
    const Path named = root_.parent_path() / (prefix_of(plan) + name.substr(name.rfind('-') + 1));
    fs::rename(root_, named);
    root_ = named;
    fs::create_directory(folder());
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  /// Inside the root, which only its owner may read, so that it has the usual permissions.
  [[nodiscard]] Path folder() const { return root_ / "results"; }

  /// Moves what it holds to a folder that is neither hidden nor ever removed.
  [[nodiscard]] Path keep() const {
    const std::string name = root_.filename();
    Path kept = root_.parent_path() / ("vqmorph-kept" + name.substr(name.rfind('-')));
    fs::rename(folder(), kept);
    return kept;
  }

 private:
  static std::string prefix_of(const Outputs::Plan& plan) {
    const Path last = (fs::absolute(plan.folder) / plan.names.back()).lexically_normal();
    return fmt::format(".vqmorph-unfinished-{:08x}-", hash_combine(0, last.string()) >> 32U);
  }

  static Path make_root(const Outputs::Plan& plan) {
    Path parent = fs::absolute(plan.folder);
    const std::string prefix = prefix_of(plan);
    while (!fs::exists(fs::symlink_status(parent))) {
      parent = parent.parent_path();
    }
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
      if (entry.path().filename().string().starts_with(prefix) && StagingLock(entry).held()) {
        fs::remove_all(entry, ignored);
      }
    }
    std::string name = parent / ".vqmorph-new-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      fail("cannot write to {}: {}", plan.folder.string(), system_reason());
    }
    return name;
  }

  Path root_;
  StagingLock lock_;
};

void refuse_inputs(const std::vector<Path>& outputs, const std::vector<Path>& inputs) {
  const auto identity = [](const Path& path) {
    struct stat status{};
    stat(path.c_str(), &status);
    return std::pair(status.st_dev, status.st_ino);
  };
  std::map<std::pair<dev_t, ino_t>, Path> known;
  for (const Path& output : outputs) {
    known[identity(output)] = output;
  }
  for (std::size_t i = 0; !known.empty() && i < inputs.size(); ++i) {
    if (const auto found = known.find(identity(inputs[i])); found != known.end()) {
      fail("{} is an input, so it cannot also be the output", found->second.string());
    }
  }
}

std::vector<Path> files_under(const Path& folder) {
  std::vector<Path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) {
      files.push_back(entry.path());
    }
  }
  return files;
}

}  // namespace

Outputs::Outputs(Plan plan) : plan_(std::move(plan)) {
  if (plan_.folder.empty()) {
    plan_.folder = ".";
  }
  if (std::ranges::any_of(plan_.names, &Path::empty)) {
    fail("{}/ names a folder, and the output is a file", plan_.folder.string());
  }
  refuse_inputs(existing(), plan_.inputs);
  for (const Path& old : existing()) {
    if (!fs::is_regular_file(old)) {
      fail("{} is in the way, and is not a regular file", old.string());
    }
    if (!plan_.force) {
      fail("{} already exists; `force` replaces it", old.string());
    }
  }
  plan_.inputs = std::vector<Path>();  // There may be millions.
  const Staging trial(plan_);
}

Outputs Outputs::one_file(const Path& file, std::vector<Path> inputs, bool force,
                          const Path& companion) {
  std::vector<Path> names{companion.filename(), file.filename()};
  if (companion.empty()) {
    names.erase(names.begin());
  }
  return Outputs({file.parent_path(), names, {}, std::move(inputs), force});
}

void Outputs::write_one(const Destination& to, const std::function<void(const Path&)>& produce,
                        const Observer& observer) {
  one_file(to.path, {}, to.force)
      .write([&](const Path& staging) { produce(staging / to.path.filename()); }, observer);
}

std::vector<Path> Outputs::existing() const {
  std::vector<Path> found;
  for (const Path& name : plan_.names) {
    if (fs::exists(plan_.folder / name)) {
      found.push_back(plan_.folder / name);
    }
  }
  for (const Path& pattern : plan_.patterns) {
    const Path parent = plan_.folder / pattern.parent_path();
    if (!fs::is_directory(parent)) {
      if (fs::exists(parent)) {
        fail("{} is in the way, and is not a folder", parent.string());
      }
      continue;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
      if (fnmatch(pattern.filename().c_str(), entry.path().filename().c_str(), 0) == 0) {
        found.push_back(entry.path());
      }
    }
  }
  return found;
}

void Outputs::write(const std::function<void(const Path&)>& produce,
                    const Observer& observer) const {
  observer.uninterrupted([&] { stage_and_move(produce); });
}

void Outputs::stage_and_move(const std::function<void(const Path&)>& produce) const {
  const Staging staging(plan_);
  const std::string folder = staging.folder();
  try {
    produce(folder);
    for (const Path& file : files_under(folder)) {
      flush_to_disk(file);
    }
  } catch (const std::runtime_error& error) {
    std::string message = error.what();
    if (message.starts_with(folder)) {
      message.replace(0, folder.size(), plan_.folder.string());
    }
    fail("{}", message);
  }
  try {
    move_in(folder);
  } catch (const std::exception& error) {
    fail("{}; the new results are kept in {}", error.what(), staging.keep().string());
  }
}

void Outputs::move_in(const Path& staging) const {
  if (!fs::exists(plan_.folder)) {
    const Path target = fs::absolute(plan_.folder / "").parent_path();
    fs::create_directories(target.parent_path());
    if (!fs::exists(target)) {
      fs::rename(staging, target);
      flush_to_disk(target.parent_path());
      return;
    }
  }
  const std::vector<Path> old = existing();
  if (!old.empty() && !plan_.force) {
    fail("{} appeared during the run", old.front().string());
  }
  std::vector<Path> files = files_under(staging);
  const Path last = plan_.names.back();
  // One file replaces another in one step. Of several, the old go before the new come, so that a
  // kill cannot leave a mixture.
  if (files != std::vector{staging / last} || old != std::vector{plan_.folder / last}) {
    fs::remove(plan_.folder / last);
    for (const Path& stale : old) {
      fs::remove(stale);
    }
  }
  std::ranges::partition(files, [&](const Path& file) { return file != staging / last; });
  for (const Path& file : files) {
    const Path target = plan_.folder / file.lexically_relative(staging);
    fs::create_directories(target.parent_path());
    fs::rename(file, target);
  }
  flush_to_disk(plan_.folder);
}

}  // namespace vqmorph::io
