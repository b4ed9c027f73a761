// Reads the options of a layer, a quantiser or a loss, as a recipe gives them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/index.hpp"
#include "base/json.hpp"

namespace vqmorph {

/// A recipe's settings, such as `width`, which its parts may name in place of a number.
struct Variables {
  std::map<std::string, double> values;
  std::set<std::string> read{};
};

/// Each call throws an InvalidOption if the option is wrong. A number may be written as numbers and
/// variables with * and / between them, and so may `usual`, which stands for an option that is not
/// given. With no `usual`, the option must be given.
class Options {
 public:
  /// Both must outlive it.
  Options(const Json& given, Variables& variables);

  /// A division rounds down, but not to 0.
  Index whole(const std::string& key, Index low, Index high, const std::string& usual = "");
  std::vector<Index> wholes(const std::string& key, Index low, Index high);
  double real(const std::string& key, double low, double high, const std::string& usual = "");
  bool flag(const std::string& key, const std::string& usual);
  std::string text(const std::string& key, const std::string& usual = "");
  /// The place of the word among `words`. The first is the usual one.
  Index choice(const std::string& key, const std::vector<std::string>& words);
  /// Null if it is not given.
  const Json* find(const std::string& key);

  /// The entry of a table that the option `type` names.
  template <class Entry>
  const Entry& type_in(const std::map<std::string, Entry>& table) {
    std::vector<std::string> names;
    names.reserve(table.size());
    for (const auto& entry : table) {
      names.push_back(entry.first);
    }
    text("type");
    return table.at(names[choice("type", names)]);
  }

  /// Refuses any option that has not been asked for.
  void finish() const;

 private:
  Json value_of(const std::string& key, const std::string& usual);
  double evaluate(const std::string& key, const Json& value, double low, double high, bool whole);
  double term(const std::string& key, const std::string& text);

  const Json* given_;
  Variables* variables_;
  std::set<std::string> asked_;
};

/// Gives what `work` does, and puts "WHERE: " before the message of any InvalidOption.
decltype(auto) blaming(const std::string& where, const auto& work) {
  try {
    return work();
  } catch (const InvalidOption& error) {
    fail<InvalidOption>("{}: {}", where, error.what());
  }
}

/// For a message.
std::string shown(const Json& value);

}  // namespace vqmorph
