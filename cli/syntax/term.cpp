#include "cli/syntax/term.hpp"

#include <absl/strings/ascii.h>

#include <string_view>

#include "cli/exit_code.hpp"
#include "cli/syntax/numbers.hpp"
#include "cli/syntax/path.hpp"

namespace orrery::cli {
namespace {

/// The first match wins, so `<=` must come before `<`.
constexpr std::pair<std::string_view, v1::Comparison::Op> operators[] = {
    {"!=", v1::Comparison::OP_NE}, {"<=", v1::Comparison::OP_LE}, {">=", v1::Comparison::OP_GE},
    {"=", v1::Comparison::OP_EQ},  {"<", v1::Comparison::OP_LT},  {">", v1::Comparison::OP_GT}};

/// Truncates `text` at the first `separator`, and returns what followed the separator.
std::optional<std::string> split_off(std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) return std::nullopt;
  std::string rest = text.substr(at + 1);
  text.resize(at);
  return rest;
}

}  // namespace

Term parse_term(const std::string& word) {
  const std::size_t end = find_outside_keys(word, "!<=>");
  Term term{.word = word, .name = word.substr(0, end)};
  for (const auto& [symbol, op] : operators) {
    if (word.compare(end, symbol.size(), symbol) != 0) continue;
    term.op = op;
    term.value = word.substr(end + symbol.size());
    break;
  }
  // Spaces around the operator, as in 'Name.text != Ada', are ignored. A space only after it, as in
  // 'Name.text= Ada', is part of the value.
  if (term.name.ends_with(' ')) absl::StripLeadingAsciiWhitespace(&term.value);
  absl::StripTrailingAsciiWhitespace(&term.name);
  const std::optional<std::string> path = split_off(term.name, '.');
  const std::optional<std::string> target = split_off(term.name, ':');
  if (term.name.empty() || path == "" || (end != word.size() && !term.op)) {
    reject("cannot read \"{}\"; write Type, Type.field=VALUE or Relation:TARGET", word);
  }
  if (path) term.path = parse_path(*path);
  if (target) term.target = parse_unsigned("the target of " + term.name, *target, 1);
  return term;
}

std::vector<Term> parse_term_lists(const std::vector<std::string>& lists) {
  std::vector<Term> terms;
  for (const std::string& list : lists) {
    for (std::string_view rest = list;; rest.remove_prefix(1)) {
      const std::size_t end = find_outside_keys(rest, ",");
      terms.push_back(parse_term(std::string(rest.substr(0, end))));
      rest.remove_prefix(end);
      if (rest.empty()) break;
    }
  }
  return terms;
}

std::optional<std::uint64_t> parse_entity_id(const std::string& word) {
  if (word.empty() || !absl::ascii_isdigit(word.front())) return std::nullopt;
  return parse_unsigned("an entity's id", word);
}

}  // namespace orrery::cli
