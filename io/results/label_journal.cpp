#include "io/results/label_journal.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "io/results/json.hpp"
#include "io/text.hpp"
#include "io/unicode.hpp"

namespace vqmorph::io {

std::string LabelJournal::as_recorded(const std::string& text) {
  return is_ascii(text) ? text : Json::parse(as_ascii(text)).get<std::string>();
}

void LabelJournal::take(std::string_view line) {
  const nlohmann::json record = nlohmann::json::parse(line, nullptr, false);
  try {
    const std::string question = record.value("question", kFirstQuestion);
    if (std::ranges::count(questions_, question) == 0) {
      questions_.push_back(question);
    }
    if (question != question_) {
      return;
    }
    if (record.contains("keys")) {
      keys_ = record["keys"].get<Texts>();
      return;
    }
    Entry entry{record.at("id"), record.at("label"), std::nullopt, record.value("tab", ""),
                record.value("disputed", false)};
    if (record.contains("image_crc") && record["image_crc"].is_number_integer()) {
      entry.image_crc = record["image_crc"].get<std::int64_t>();
    }
    entries_[composed(entry.id)].push_back(std::move(entry));
  } catch (const nlohmann::json::exception&) {  // NOLINT(bugprone-empty-catch): a damaged line.
  }
}

void LabelJournal::catch_up(const Path& path) {
  const bool any = std::filesystem::exists(path) && !std::filesystem::is_empty(path);
  std::string text = any ? read_file(path) : "";
  if (!text.starts_with(read_)) {
    *this = LabelJournal(question_);
  }
  torn_ = any && !text.ends_with('\n');
  text.resize(text.rfind('\n') + 1);
  for (std::string_view rest = std::string_view(text).substr(read_.size()); !rest.empty();) {
    take(take_line(rest));
  }
  read_ = std::move(text);
}

void LabelJournal::append(const Path& path, std::span<const Entry> entries,
                          const std::optional<Texts>& keys) {
  const bool is_new = std::ranges::count(questions_, question_) == 0;
  if (entries.empty() && !keys && !is_new) {
    return;
  }
  const std::string time = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  std::string lines = torn_ ? "\n" : "";
  const auto add = [&](Json record) {
    if (question_ != kFirstQuestion) {
      record["question"] = question_;
    }
    lines += as_ascii(record) + '\n';
  };
  if (keys || is_new) {
    add({{"time", time}, {"keys", keys.value_or(keys_)}});
  }
  for (const auto& [id, label, image_crc, tab, disputed] : entries) {
    Json record{{"time", time}, {"id", id}, {"label", label}};
    if (image_crc) {
      record["image_crc"] = *image_crc;
    }
    if (!tab.empty()) {
      record["tab"] = tab;
    }
    if (disputed) {
      record["disputed"] = true;
    }
    add(std::move(record));
  }
  append_to_file(path, lines);
  flush_to_disk(path);
  catch_up(path);
}

std::span<const LabelJournal::Entry> LabelJournal::of(const std::string& id) const {
  const auto found = entries_.find(composed(as_recorded(id)));
  return found == entries_.end() ? std::span<const Entry>() : found->second;
}

}  // namespace vqmorph::io
