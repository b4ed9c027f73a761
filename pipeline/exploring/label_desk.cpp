#include "pipeline/exploring/label_desk.hpp"

#include "io/formats/csv.hpp"
#include "io/tables/labels.hpp"
#include "io/text.hpp"
#include "io/unicode.hpp"

namespace vqmorph {
namespace {

std::string line_in(const io::Json& request, const char* key) {
  constexpr std::size_t kLongest = 100;
  const std::string text(io::trim(io::replaced(request.at(key).get<std::string>(), "\u00a0", " ")));
  if (text.size() > kLongest ||
      std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; })) {
    fail("a {} is one line of at most {} bytes", key, kLongest);
  }
  return io::composed(text);
}

}  // namespace

LabelDesk::LabelDesk(const io::Path& path, const Codes& codes, const Observer& observer)
    : file_(path, codes.ids, codes.image_crcs), galaxies_(codes.ids.size()) {
  std::size_t count = 0;
  for (const std::string& question : file_.questions()) {
    file_.turn_to(question);
    const io::LabelFile::State state = file_.read();
    count += state.labels.size();
    observer.warn_of(state.warnings(path));
    if (!state.strangers.empty()) {
      observer.warn("{}", io::describe_strangers(path, std::ssize(state.strangers),
                                                 state.strangers.front(), codes.ids));
    }
  }
  observer.note("labels are saved in {}, which has {} so far", path.string(), count);
}

std::unique_lock<std::mutex> LabelDesk::open(const Json& request) {
  std::unique_lock lock(mutex_);
  file_.turn_to(request.contains("question") ? line_in(request, "question")
                                             : io::LabelJournal::kFirstQuestion);
  return lock;
}

io::Texts LabelDesk::questions() {
  const std::scoped_lock lock(mutex_);
  return file_.questions();
}

io::Texts LabelDesk::columns() {
  const std::scoped_lock lock(mutex_);
  return file_.columns();
}

io::Json LabelDesk::as_json(const io::LabelFile::State& state) {
  return {{"file", file_.path().string()},
          {"question", state.question},
          {"questions", file_.questions()},
          {"labels", state.labels},
          {"keys", state.keys},
          {"gone", state.gone},
          {"changed", state.changed},
          {"foreign", state.foreign},
          {"strangers", state.strangers.size()},
          {"first_stranger", state.strangers.empty() ? "" : state.strangers.front()}};
}

io::Categories LabelDesk::categories(const Json& request) {
  const auto lock = open(request);
  const io::LabelFile::State state = file_.inspect();
  io::CategoryCollector words(state.question, galaxies_);
  for (const auto& [row, label] : state.labels) {
    words.add(row, io::guard_formula(label));
  }
  return words.finish();
}

io::Json LabelDesk::describe(const Json& request) {
  const auto lock = open(request);
  return as_json(file_.read());
}

io::Json LabelDesk::label(std::span<const Index> rows, const Json& request) {
  const std::string label = line_in(request, "label");
  const std::string tab = request.contains("tab") ? line_in(request, "tab") : "";
  const auto lock = open(request);
  io::LabelFile::State state = file_.read();
  const auto old = rows.empty() ? state.labels.end() : state.labels.find(rows.front());
  const std::string before = old == state.labels.end() ? "" : old->second;
  io::LabelFile::Entries labels;
  for (const Index row : rows) {
    if (request.contains("undoes") && !file_.stands(row, line_in(request, "undoes"), tab)) {
      Json answer = as_json(state);
      answer["refused"] = true;
      return answer;
    }
    labels[row] = label;
  }
  Json answer = as_json(file_.set(std::move(labels), tab));
  answer["before"] = before;
  return answer;
}

io::Json LabelDesk::settle(const Json& request) {
  const std::string which = request.at("which");
  const bool take = request.at("take");
  const auto lock = open(request);
  io::LabelFile::State state = file_.read();
  const std::map<std::string, const io::LabelFile::Entries*> kinds{
      {"gone", &state.gone}, {"changed", &state.changed}, {"foreign", &state.foreign}};
  if (!kinds.contains(which)) {
    fail("labels are gone, changed or foreign");
  }
  io::LabelFile::Entries labels = *kinds.at(which);
  for (auto& [row, label] : labels) {
    label = take ? label : state.labels[row];
  }
  return as_json(file_.set(std::move(labels)));
}

io::Json LabelDesk::key(const Json& request) {
  const std::string label = line_in(request, "label");
  if (io::label_in(io::guard_formula(label)).empty()) {
    fail("in a table, '{}' means that there is no label; choose another", label);
  }
  const auto lock = open(request);
  return as_json(file_.set_key(label, !request.value("free", false)));
}

}  // namespace vqmorph
