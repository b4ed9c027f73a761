#include "io/formats/yaml.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/error.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// yaml-cpp keeps every scalar as text. One in quotes stays so.
Json scalar_of(const YAML::Node& node) {
  const std::string& text = node.Scalar();
  if (node.Tag() == "!") {
    return text;
  }
  if (const std::string word = lower(text); word == "true" || word == "false") {
    return word == "true";
  }
  if (const auto whole = parse_number<std::int64_t>(text)) {
    return *whole;
  }
  if (const auto large = parse_number<std::uint64_t>(text)) {
    return *large;
  }
  const auto real = parse_number<double>(text);
  return real && std::isfinite(*real) ? Json(*real) : Json(text);
}

// NOLINTBEGIN(misc-no-recursion): the depth is limited.
/// Aliases let a short file stand for a vast or an endless one, so `room` counts down the values.
Json json_of(const YAML::Node& node, int depth, int& room) {
  constexpr int kDeepest = 16;
  if (--room < 0 || depth > kDeepest) {
    fail<InvalidOption>("line {}: it has too many values, or they lie too deep",
                        node.Mark().line + 1);
  }
  if (node.IsScalar()) {
    return scalar_of(node);
  }
  Json all = node.IsMap() ? Json::object() : Json::array();
  for (const auto& entry : node) {
    if (node.IsSequence()) {
      all.push_back(json_of(entry, depth + 1, room));
    } else if (const std::string key = entry.first.Scalar(); all.contains(key)) {
      fail<InvalidOption>("line {}: '{}' is given twice", entry.first.Mark().line + 1, key);
    } else {
      all[key] = json_of(entry.second, depth + 1, room);
    }
  }
  return node.IsNull() ? Json() : all;
}

void emit(YAML::Emitter& out, const Json& value) {
  if (!value.is_structured()) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (value.is_string() && !scalar_of(YAML::Node(text)).is_string()) {
      out << YAML::DoubleQuoted;
    }
    out << text;
    return;
  }
  constexpr std::size_t kLongestLine = 110;
  const bool on_a_line = value.dump().size() < kLongestLine + 4 * value.size() &&
                         std::ranges::none_of(value, &Json::is_object);
  out << (on_a_line ? YAML::Flow : YAML::Block)
      << (value.is_object() ? YAML::BeginMap : YAML::BeginSeq);
  for (const auto& entry : value.items()) {
    if (value.is_object()) {
      out << YAML::Key << entry.key() << YAML::Value;
    }
    emit(out, entry.value());
  }
  out << (value.is_object() ? YAML::EndMap : YAML::EndSeq);
}
// NOLINTEND(misc-no-recursion)

}  // namespace

Json parse_yaml(std::string_view text) {
  if (text.size() > kMaxYamlBytes) {
    fail<InvalidOption>("it is over the limit of {} KiB", kMaxYamlBytes >> 10U);
  }
  try {
    // LoadAll can loop for ever on a stray comma, so the documents are counted by their marks.
    const std::string whole(text);
    int room = 20'000;
    const YAML::Node first = YAML::Load(whole);
    if (first.IsMap() && first.size() > 0 &&
        whole.find("\n---", first.begin()->first.Mark().pos) != std::string::npos) {
      fail<InvalidOption>("it holds more than one document");
    }
    return json_of(first, 0, room);
  } catch (const YAML::Exception& error) {
    fail<InvalidOption>("line {}: it is not YAML: {}", error.mark.line + 1, error.msg);
  }
}

std::string format_yaml(const Json& document) {
  YAML::Emitter out;
  emit(out, document);
  return std::string(out.c_str()) + '\n';
}

}  // namespace vqmorph::io
