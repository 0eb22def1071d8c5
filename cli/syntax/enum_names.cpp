#include "cli/syntax/enum_names.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <orrery/host/suggestion.hpp>

#include "cli/exit_code.hpp"

namespace orrery::cli {
namespace {

/// Returns the end of an error about an unknown name: a near match, if any, and the names.
std::string enum_advice(const std::string& name, std::vector<std::string> known) {
  constexpr std::size_t most_listed = 20;
  if (known.empty()) return "; give a number";
  std::vector<std::string> near = known;
  // Two edits turn many a short word into another, as "sword" into "wood".
  std::erase_if(near, [&](const std::string& other) {
    return absl::ascii_tolower(other[0]) != absl::ascii_tolower(name[0]) &&
           host::edit_distance(name, other) > 1;
  });
  if (known.size() > most_listed) {
    known.resize(most_listed);
    known.emplace_back("and more that `describe` lists");
  }
  return "; its names are " + absl::StrJoin(known, ", ") + host::suggestion(name, near);
}

}  // namespace

std::string enum_name(const std::string& number, const v1::Field& field) {
  if (!field.has_enumeration()) return number;
  std::uint64_t bits = 0;
  if (std::int64_t value = 0; absl::SimpleAtoi(number, &value)) {
    bits = value;
  } else if (!absl::SimpleAtoi(number, &bits)) {
    return number;
  }
  const auto& members = field.enumeration().members();
  const auto exact =
      std::ranges::find(members, static_cast<std::int64_t>(bits), &v1::Enumeration::Member::value);
  if (exact != members.end()) return exact->name();
  if (field.enumeration().kind() != v1::Enumeration::KIND_FLAGS) return number;

  std::string names;
  std::uint64_t unnamed = bits;
  for (const v1::Enumeration::Member& member : members) {
    const auto flag = static_cast<std::uint64_t>(member.value());
    if ((flag & ~bits) != 0 || (flag & unnamed) == 0) continue;
    names += (names.empty() ? "" : "|") + member.name();
    unnamed &= ~flag;
  }
  return unnamed == 0 && !names.empty() ? names : number;
}

std::string enum_number(const std::string& name, const v1::Field& field) {
  const auto& members = field.enumeration().members();
  const std::vector<std::string> names = absl::StrSplit(name, '|');
  if (names.size() > 1 && field.enumeration().kind() != v1::Enumeration::KIND_FLAGS) return name;
  std::uint64_t bits = 0;
  for (const std::string& one : names) {
    const auto found = std::ranges::find(members, one, &v1::Enumeration::Member::name);
    if (found == members.end()) return name;
    bits |= static_cast<std::uint64_t>(found->value());
  }
  return enum_decimal(static_cast<std::int64_t>(bits), field);
}

void reject_misspelt_enum(const std::string& text, const v1::Field& field,
                          const std::string& owner) {
  if (!field.has_enumeration()) return;
  // The daemon takes empty text for no flags, but it is most likely a script's unset variable.
  if (text.empty()) reject("{} is given nothing; give a name or a number", owner);
  std::vector<std::string> known;
  for (const auto& member : field.enumeration().members()) known.push_back(member.name());
  for (const absl::string_view part : absl::StrSplit(text, '|')) {
    const std::string name(absl::StripAsciiWhitespace(part));
    if (double number = 0; std::ranges::count(known, name) > 0 || absl::SimpleAtod(name, &number)) {
      continue;
    }
    if (field.enumeration().kind() == v1::Enumeration::KIND_FLAGS &&
        name.find(',') != std::string::npos) {
      reject("{} takes flags joined with |, as in '{}'", owner,
             absl::StrReplaceAll(text, {{",", "|"}}));
    }
    reject("{} is of the enum {}, which has no {}{}", owner, field.enumeration().name(),
           host::quote(name), enum_advice(name, known));
  }
}

std::string enum_decimal(std::int64_t bits, const v1::Field& field) {
  return field.type() == v1::FIELD_TYPE_U64 ? std::to_string(static_cast<std::uint64_t>(bits))
                                            : std::to_string(bits);
}

}  // namespace orrery::cli
