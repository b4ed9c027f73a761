#include "io/outputs.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "base/error.hpp"

namespace vqmorph::io {
namespace {

namespace fs = std::filesystem;

/// Holds back the signals that end a process, and delivers the last one when it goes.
class DeferredSignals {
 public:
  DeferredSignals() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      previous_[i] = std::signal(kSignals[i], [](int number) { pending = number; });
    }
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  ~DeferredSignals() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      std::ignore = std::signal(kSignals[i], previous_[i]);
    }
    if (const int number = pending; number != 0) {
      pending = 0;
      std::ignore = std::raise(number);
    }
  }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
  static inline volatile std::sig_atomic_t pending = 0;
  std::array<void (*)(int), kSignals.size()> previous_{};
};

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
  for (const Path& old : existing()) {
    for (const Path& input : plan_.inputs) {
      if (std::error_code missing; fs::equivalent(old, input, missing)) {
        fail("{} is an input, so it cannot also be the output", old.string());
      }
    }
    if (!fs::is_regular_file(old)) {
      fail("{} is in the way, and is not a regular file", old.string());
    }
    if (!plan_.force) {
      fail("{} already exists; --force replaces it", old.string());
    }
  }
  plan_.inputs = std::vector<Path>();  // There may be millions.
  fs::remove(make_staging_folder());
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

Path Outputs::make_staging_folder() const {
  Path parent = fs::absolute(plan_.folder);
  while (!fs::exists(fs::symlink_status(parent))) {
    parent = parent.parent_path();
  }
  std::string name = parent / ".vqmorph-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    fail("cannot write to {}: {}", plan_.folder.string(), system_reason());
  }
  return name;
}

void Outputs::write(const std::function<void(const Path&)>& produce) const {
  const DeferredSignals deferred;
  const Path staging = make_staging_folder();
  try {
    produce(staging);
    for (const Path& file : files_under(staging)) {
      flush_to_disk(file);
    }
  } catch (const std::exception& error) {
    fs::remove_all(staging);
    std::string message = error.what();
    if (message.starts_with(staging.string())) {
      message.replace(0, staging.string().size(), plan_.folder.string());
    }
    fail("{}", message);
  }
  try {
    move_in(staging);
  } catch (const std::exception& error) {
    fail("{}; the new results are kept in {}", error.what(), staging.string());
  }
  fs::remove_all(staging);
}

void Outputs::move_in(const Path& staging) const {
  std::vector<Path> old = existing();
  if (!old.empty() && !plan_.force) {
    fail("{} appeared during the run", old.front().string());
  }
  for (const Path& file : files_under(staging)) {
    const Path target = plan_.folder / file.lexically_relative(staging);
    fs::create_directories(target.parent_path());
    fs::rename(file, target);
    std::erase(old, target);
  }
  for (const Path& stale : old) {
    fs::remove(stale);
  }
}

}  // namespace vqmorph::io
