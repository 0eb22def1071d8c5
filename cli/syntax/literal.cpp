#include "cli/syntax/literal.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <cmath>
#include <orrery/host/quote.hpp>
#include <set>

#include "cli/exit_code.hpp"
#include "cli/syntax/enum_names.hpp"
#include "cli/syntax/part.hpp"
#include "cli/syntax/path.hpp"

namespace orrery::cli {
namespace {

google::protobuf::Value json_null() {
  google::protobuf::Value value;
  value.set_null_value(google::protobuf::NULL_VALUE);
  return value;
}

/// Quotes must never become part of the string: `despawn 'Name.text!="Ada"'` would then also match
/// Ada.
std::string parse_string(std::string_view text) {
  return text.starts_with('"') || text.starts_with('\'') ? parse_quoted(text) : std::string(text);
}

/// The daemon would refuse these too, but it knows neither that the word was typed with no quotes
/// nor the names of the keys in its path.
void reject_unfit_scalar(const std::string& word, v1::FieldType type, const std::string& name) {
  if (type == v1::FIELD_TYPE_BOOL && word != "true" && word != "false") {
    reject("{} takes true or false, not {}", name, host::quote(word));
  }
  if (type < v1::FIELD_TYPE_I8 || type > v1::FIELD_TYPE_F64) return;
  double number = 0;
  if (!absl::SimpleAtod(word, &number))
    reject("{} takes a number, not {}", name, host::quote(word));
  if (type > v1::FIELD_TYPE_U64) return;
  if (number != std::trunc(number)) reject("{} takes a whole number, not {}", name, word);
  const bool is_signed = type < v1::FIELD_TYPE_U8;
  const int bits = 8 << (type - (is_signed ? v1::FIELD_TYPE_I8 : v1::FIELD_TYPE_U8));
  const std::uint64_t most = UINT64_MAX >> (64 - bits + (is_signed ? 1 : 0));
  const std::int64_t least = is_signed ? -static_cast<std::int64_t>(most) - 1 : 0;
  // Rounding lets a few numbers just past 64 bits through, and the daemon refuses those.
  if (number < static_cast<double>(least) || number > static_cast<double>(most)) {
    reject("{} takes {} to {}, not {}", name, least, most, word);
  }
}

google::protobuf::Value scalar_of(const std::string& word, const v1::Field& shape,
                                  const std::string& name) {
  reject_misspelt_enum(word, shape, name);
  const v1::FieldType type = shape.type();
  if (!shape.has_enumeration()) reject_unfit_scalar(word, type, name);
  google::protobuf::Value value;
  const bool is_float = type == v1::FIELD_TYPE_F32 || type == v1::FIELD_TYPE_F64;
  if (double number = 0; is_float && absl::SimpleAtod(word, &number) && std::isfinite(number)) {
    value.set_number_value(number);
  } else if (type == v1::FIELD_TYPE_BOOL) {
    value.set_bool_value(word == "true");
  } else {
    // Integers and ids are sent as strings, because a double cannot hold 64 bits.
    value.set_string_value(word);
  }
  return value;
}

bool is_sequence(const v1::Field& shape) {
  return shape.type() == v1::FIELD_TYPE_ARRAY || shape.type() == v1::FIELD_TYPE_LIST;
}

}  // namespace

google::protobuf::Value LiteralReader::read_value(const v1::Field& shape, const std::string& name) {
  if (LiteralReader ahead = *this; ahead.take_word(",]}") == "null") {
    *this = ahead;
    return json_null();
  }
  const v1::Field& held = without_optional(shape);
  if (!is_compound(held)) return read_scalar(held, name);
  google::protobuf::Value value;
  if (is_sequence(held)) {
    google::protobuf::ListValue& list = *value.mutable_list_value();
    read_list(name, [&](const std::string& index) {
      *list.add_values() = read_value(held.element(), name + '.' + index);
    });
    require_length(held, list.values_size(), name);
    return value;
  }
  auto& members = *value.mutable_struct_value()->mutable_fields();
  read_object(name, [&](const std::string& key) {
    const bool is_map = held.type() == v1::FIELD_TYPE_MAP;
    reject_misspelt_enum(key, held.key(), "a key of " + name);
    const std::string sent = enum_number(key, held.key());
    if (members.contains(sent)) reject("{} is given the key {} twice", name, host::quote(key));
    members[sent] = read_value(is_map ? held.element() : member_named(held, key, name),
                               name + '.' + shown_step(key));
  });
  return value;
}

void LiteralReader::read_list(const std::string& name, const PartReader& read) {
  if (!take('[')) reject_here(name, "a list, as in [A,B],");
  for (std::size_t index = 0; !take(']'); ++index) {
    if (index > 0 && !take(',')) reject_here(name, "a comma or ]");
    read(std::to_string(index));
  }
}

void LiteralReader::read_object(const std::string& name, const PartReader& read) {
  if (!take('{')) reject_here(name, "an object, as in {KEY:VALUE},");
  for (std::set<std::string> seen; !take('}');) {
    if (!seen.empty() && !take(',')) reject_here(name, "a comma or }");
    const LiteralReader before = *this;
    const std::string_view word = take_word(":,]}");
    if (word.empty() || !take(':')) before.reject_here(name, "KEY:VALUE");
    const std::string key = parse_string(word);
    if (!seen.insert(key).second) reject("{} is given the key {} twice", name, host::quote(key));
    read(key);
  }
}

bool LiteralReader::at(char symbol) {
  while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
  return rest_.starts_with(symbol);
}

void LiteralReader::finish(const std::string& name) {
  if (brackets_added_ && !rest_.empty()) reject("{} closes a bracket that it did not open", name);
  if (at(',') || !rest_.empty()) reject_here(name, "nothing more");
}

std::string_view LiteralReader::typed() const {
  return brackets_added_ ? rest_.substr(0, rest_.size() - 1) : rest_;
}

bool LiteralReader::take(char symbol) {
  if (!at(symbol)) return false;
  rest_.remove_prefix(1);
  return true;
}

std::string_view LiteralReader::take_word(std::string_view stops) {
  const std::size_t length = at('"') ? quoted_length(typed()) : rest_.find_first_of(stops);
  std::string_view word = rest_.substr(0, length);
  rest_.remove_prefix(word.size());
  while (!word.empty() && absl::ascii_isspace(word.back())) word.remove_suffix(1);
  return word;
}

google::protobuf::Value LiteralReader::read_scalar(const v1::Field& shape,
                                                   const std::string& name) {
  // A value that was cut short for display has `<3 more>` in it, which must not pass for a string.
  if (at('[') || at('{') || at('<')) reject_here(name, "one plain value");
  const std::string_view word = take_word(",]}");
  if (word.empty()) reject_here(name, "a value");
  return scalar_of(parse_string(word), shape, name);
}

void LiteralReader::reject_here(const std::string& name, std::string_view expected) const {
  reject("{} needs {} at {}", name, expected, typed().empty() ? "the end" : host::quote(typed()));
}

void require_length(const v1::Field& shape, std::size_t count, const std::string& name) {
  if (shape.type() == v1::FIELD_TYPE_ARRAY && count != shape.length()) {
    reject("{} has {} elements, and is given {}", name, shape.length(), count);
  }
}

google::protobuf::Value parse_value(const std::string& text, const v1::Field& shape,
                                    const std::string& name) {
  const v1::Field& held = without_optional(shape);
  std::string word(absl::StripAsciiWhitespace(text));
  if (word == "null" && is_compound(shape)) return json_null();
  if (held.type() == v1::FIELD_TYPE_STRING) return scalar_of(parse_string(text), held, name);
  if (!is_compound(held)) return scalar_of(word, held, name);

  const std::string_view brackets = is_sequence(held) ? "[]" : "{}";
  // Empty text is most likely a script's unset variable, so it does not clear a container.
  if (word.empty()) reject("{} is given nothing; an empty value is {}", name, brackets);
  const bool is_bare = word.front() != brackets.front();
  if (is_bare) word = brackets.front() + word + brackets.back();
  LiteralReader reader(word, is_bare);
  google::protobuf::Value value = reader.read_value(held, name);
  reader.finish(name);
  return value;
}

}  // namespace orrery::cli
