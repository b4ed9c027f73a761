#include "nn/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

namespace vqmorph {

std::string shown(const Json& value) {
  constexpr std::size_t kLongest = 60;
  const std::string text =
      value.is_null() ? "empty" : value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
}

Options::Options(const Json& given, Variables& variables) : given_(&given), variables_(&variables) {
  if (!given.is_object()) {
    fail<InvalidOption>("it is {}, and must be names with values, as in {{type: relu}}",
                        shown(given));
  }
}

const Json* Options::find(const std::string& key) {
  asked_.insert(key);
  const auto found = given_->find(key);
  return found == given_->end() ? nullptr : &*found;
}

Json Options::value_of(const std::string& key, const std::string& usual) {
  const Json* value = find(key);
  if (value == nullptr && usual.empty()) {
    fail<InvalidOption>("it needs '{}'", key);
  }
  return value != nullptr ? *value : Json(usual);
}

double Options::term(const std::string& key, const std::string& text) {
  double number = 0;
  const char* last = text.data() + text.size();
  if (const auto [end, error] = std::from_chars(text.data(), last, number);
      end == last && error == std::errc()) {
    return number;
  }
  const auto found = variables_->values.find(text);
  if (found == variables_->values.end()) {
    std::vector<std::string> names;
    names.reserve(variables_->values.size());
    for (const auto& entry : variables_->values) {
      names.push_back(entry.first);
    }
    fail<InvalidOption>("'{}' has {}, which is neither a number nor one of {}", key, shown(text),
                        fmt::join(names, ", "));
  }
  variables_->read.insert(text);
  return found->second;
}

double Options::evaluate(const std::string& key, const Json& value, double low, double high,
                         bool whole) {
  double result = NAN;
  if (value.is_number()) {
    result = value.get<double>();
  } else if (value.is_boolean() && low == 0) {
    result = value.get<bool>() ? 1 : 0;
  } else if (value.is_string()) {
    std::string text = fmt::format("*{}", value.get<std::string>());
    std::erase(text, ' ');
    result = 1;
    for (std::size_t sign = 0; sign < text.size();) {
      const std::size_t next = std::min(text.find_first_of("*/", sign + 1), text.size());
      const double number = term(key, text.substr(sign + 1, next - sign - 1));
      result = text[sign] == '*' ? result * number : result / number;
      if (whole && text[sign] == '/' && result > 0) {
        result = std::max(std::floor(result), 1.0);
      }
      sign = next;
    }
  }
  if (std::isnan(result) || result < low || result > high ||
      (whole && result != std::floor(result))) {
    fail<InvalidOption>("'{}' is {}{}, and must be a {}number from {} to {}", key, shown(value),
                        value.is_string() ? fmt::format(", which is {}", result) : "",
                        whole ? "whole " : "", low, high);
  }
  return result;
}

Index Options::whole(const std::string& key, Index low, Index high, const std::string& usual) {
  return std::llround(evaluate(key, value_of(key, usual), static_cast<double>(low),
                               static_cast<double>(high), true));
}

std::vector<Index> Options::wholes(const std::string& key, Index low, Index high) {
  const Json list = value_of(key, "");
  if (!list.is_array()) {
    fail<InvalidOption>("'{}' is {}, and must be a list, as in [4, 4]", key, shown(list));
  }
  std::vector<Index> numbers;
  for (const Json& each : list) {
    numbers.push_back(std::llround(
        evaluate(key, each, static_cast<double>(low), static_cast<double>(high), true)));
  }
  return numbers;
}

double Options::real(const std::string& key, double low, double high, const std::string& usual) {
  return evaluate(key, value_of(key, usual), low, high, false);
}

bool Options::flag(const std::string& key, const std::string& usual) {
  return whole(key, 0, 1, usual) == 1;
}

std::string Options::text(const std::string& key, const std::string& usual) {
  const Json value = value_of(key, usual);
  if (!value.is_string()) {
    fail<InvalidOption>("'{}' is {}, and must be a word", key, shown(value));
  }
  return value;
}

Index Options::choice(const std::string& key, const std::vector<std::string>& words) {
  const std::string word = text(key, words.front());
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    fail<InvalidOption>("'{}' is {}, and must be one of {}", key, shown(word),
                        fmt::join(words, ", "));
  }
  return found - words.begin();
}

void Options::finish() const {
  for (const auto& entry : given_->items()) {
    if (!asked_.contains(entry.key())) {
      fail<InvalidOption>("it has no option {}, but only {}", shown(entry.key()),
                          fmt::join(asked_, ", "));
    }
  }
}

}  // namespace vqmorph
