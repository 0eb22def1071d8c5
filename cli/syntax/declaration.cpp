#include "cli/syntax/declaration.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <bit>
#include <orrery/host/suggestion.hpp>

#include "cli/exit_code.hpp"
#include "cli/syntax/literal.hpp"
#include "cli/syntax/numbers.hpp"
#include "cli/syntax/path.hpp"

namespace orrery::cli {
namespace {

/// The daemon has a lower limit, and says so. This one only keeps a request within what protobuf
/// parses, so that the daemon gets as far as that.
constexpr std::ptrdiff_t max_declared_depth = 64;

/// Returns FIELD_TYPE_UNSPECIFIED unless the word is a scalar's or a container's name.
v1::FieldType built_in_type(const std::string& word) {
  v1::FieldType type{};
  v1::FieldType_Parse("FIELD_TYPE_" + absl::AsciiStrToUpper(word), &type);
  return type;
}

std::int64_t parse_enum_value(const std::string& name, const std::string& text) {
  if (std::int64_t value = 0; absl::SimpleAtoi(text, &value)) return value;
  return static_cast<std::int64_t>(parse_unsigned("the value of " + name, text));
}

std::int64_t next_enum_value(const v1::Enumeration& names) {
  const bool is_flags = names.kind() == v1::Enumeration::KIND_FLAGS;
  if (names.members().empty()) return is_flags ? 1 : 0;
  const v1::Enumeration::Member& last = *names.members().rbegin();
  const auto bits = static_cast<std::uint64_t>(last.value());
  if (!is_flags) return static_cast<std::int64_t>(bits + 1);
  if (last.value() < 0) reject("{} has no bit left after {}", names.name(), last.name());
  return static_cast<std::int64_t>(std::bit_ceil(bits + 1));
}

/// Reads the types of fields, a word at a time.
class ShapeParser {
 public:
  ShapeParser(std::span<const v1::Field> enums, const Catalog& catalog)
      : declared_(enums), in_world_(catalog.enums()) {}

  /// `words` are the parts between the colons, and `whole` is for errors.
  v1::Field parse(std::span<const std::string> words, const std::string& whole) {
    rest_ = words;
    whole_ = whole;
    v1::Field shape = take_shape();
    if (!rest_.empty()) reject_form();
    return shape;
  }

 private:
  [[noreturn]] void reject_form() const {
    reject(
        "cannot read \"{}\"; write FIELD:TYPE[=DEFAULT], where a container's TYPE is list:TYPE, "
        "optional:TYPE, array:LENGTH:TYPE or map:KEY:TYPE",
        whole_);
  }

  const std::string& take_word() {
    if (rest_.empty()) reject_form();
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  v1::Field take_shape() {
    const std::string& word = take_word();
    if (std::optional<v1::Field> named = find_enum(word)) return *std::move(named);
    v1::Field shape;
    shape.set_type(built_in_type(word));
    if (shape.type() == v1::FIELD_TYPE_UNSPECIFIED) reject_type(word);
    if (shape.type() == v1::FIELD_TYPE_ARRAY) {
      shape.set_length(parse_unsigned("an array's length", take_word(), 1, UINT32_MAX));
    }
    if (shape.type() == v1::FIELD_TYPE_MAP) *shape.mutable_key() = take_shape();
    if (is_compound(shape) && shape.type() != v1::FIELD_TYPE_STRUCT) {
      *shape.mutable_element() = take_shape();
    }
    return shape;
  }

  [[nodiscard]] std::optional<v1::Field> find_enum(const std::string& name) const {
    const auto has_name = [&](const v1::Field& shape) {
      return shape.enumeration().name() == name;
    };
    const auto own = std::ranges::find_if(declared_, has_name);
    if (own != declared_.end()) return *own;
    // What a built-in name means does not depend on the plugins that are loaded.
    if (built_in_type(name) != v1::FIELD_TYPE_UNSPECIFIED) return std::nullopt;
    if (std::ranges::count_if(in_world_, has_name) > 1) {
      reject("the world has several enums named {}; declare this one with --enum", name);
    }
    const auto found = std::ranges::find_if(in_world_, has_name);
    return found == in_world_.end() ? std::nullopt : std::optional(*found);
  }

  [[noreturn]] void reject_type(const std::string& word) const {
    std::vector<std::string> known{"array", "list", "map", "optional", "struct"};
    for (const v1::Field& shape : declared_) known.push_back(shape.enumeration().name());
    for (const v1::Field& shape : in_world_) known.push_back(shape.enumeration().name());
    // "int" is as near to "list" as "lsit" is.
    std::erase_if(known, [&](const std::string& name) {
      return absl::ascii_tolower(name[0]) != absl::ascii_tolower(word[0]);
    });
    const std::string all = fmt::format(
        "the types are {}, list:TYPE, optional:TYPE, array:LENGTH:TYPE, map:KEY:TYPE, struct and "
        "the names of enums",
        scalar_types);
    reject("unknown field type \"{}\"{}", word, host::suggestion(word, known, all));
  }

  std::span<const v1::Field> declared_;
  std::vector<v1::Field> in_world_;
  std::span<const std::string> rest_;
  std::string whole_;
};

/// Adds a field to `fields`, or to the struct that its name leads into, and returns it. A type's
/// own fields may have dotted names, but within a struct each dot needs a struct of its own.
v1::Field& declare(Fields& fields, const std::string& name, v1::Field shape, bool in_struct) {
  for (v1::Field& field : fields) {
    if (name == field.name() || !is_within(name, field.name())) continue;
    if (struct_within(field) == nullptr) break;
    v1::Field* holder = &field;
    while (holder->has_element()) holder = holder->mutable_element();
    return declare(*holder->mutable_members(), name.substr(field.name().size() + 1),
                   std::move(shape), true);
  }
  v1::Field& added = *fields.Add();
  if (const std::size_t dot = name.find('.'); in_struct && dot != std::string::npos) {
    added.set_name(name.substr(0, dot));
    added.set_type(v1::FIELD_TYPE_STRUCT);
    return declare(*added.mutable_members(), name.substr(dot + 1), std::move(shape), true);
  }
  added = std::move(shape);
  added.set_name(name);
  return added;
}

}  // namespace

v1::Field parse_enum(const std::string& word, v1::Enumeration::Kind kind) {
  const std::vector<std::string> halves = absl::StrSplit(word, absl::MaxSplits('=', 1));
  const std::vector<std::string> declared = absl::StrSplit(halves[0], ':');
  if (halves.size() != 2 || declared.size() > 2) {
    reject("cannot read the enum \"{}\"; write NAME=A,B,C or NAME:INTEGER=A=1,B=5", word);
  }
  v1::Field shape;
  shape.set_type(declared.size() == 2 ? built_in_type(declared[1]) : v1::FIELD_TYPE_I32);
  if (shape.type() < v1::FIELD_TYPE_I8 || shape.type() > v1::FIELD_TYPE_U64) {
    reject("the enum {} needs an integer type, not \"{}\"", declared[0], declared[1]);
  }
  v1::Enumeration& names = *shape.mutable_enumeration();
  names.set_name(declared[0]);
  names.set_kind(kind);
  for (const absl::string_view item : absl::StrSplit(halves[1], ',')) {
    const std::vector<std::string> sides = absl::StrSplit(item, absl::MaxSplits('=', 1));
    const std::int64_t value =
        sides.size() == 2 ? parse_enum_value(sides[0], sides[1]) : next_enum_value(names);
    v1::Enumeration::Member& member = *names.add_members();
    member.set_name(sides[0]);
    member.set_value(value);
  }
  return shape;
}

Fields parse_fields(std::span<const std::string> words, std::span<const v1::Field> enums,
                    const Catalog& catalog) {
  struct Declared {
    std::string name;
    v1::Field* field;
    std::optional<std::string> default_text;
  };
  std::vector<Declared> all;
  Fields fields;
  ShapeParser shapes(enums, catalog);
  for (const std::string& word : words) {
    const std::vector<std::string> halves = absl::StrSplit(word, absl::MaxSplits('=', 1));
    const std::vector<std::string> parts = absl::StrSplit(halves[0], ':');
    if (std::ssize(parts) + std::ranges::count(parts[0], '.') > max_declared_depth) {
      reject("the field {} is nested too deeply", host::quote(parts[0]));
    }
    v1::Field shape = shapes.parse(std::span(parts).subspan(1), word);
    all.push_back({parts[0], &declare(fields, parts[0], std::move(shape), false),
                   halves.size() == 2 ? std::optional(halves[1]) : std::nullopt});
  }
  // A default can be read only once the structs in it have all their members.
  for (const auto& [name, field, default_text] : all) {
    const v1::Field* holder = struct_within(*field);
    if (holder != nullptr && holder->members().empty()) {
      reject("the struct of {0} has no members; declare each after it, as in {0}.count:u8", name);
    }
    if (default_text) *field->mutable_default_value() = parse_value(*default_text, *field, name);
  }
  return fields;
}

std::string format_shape(const v1::Field& shape) {
  if (shape.has_enumeration()) return shape.enumeration().name();
  std::string text = field_type_name(shape.type());
  if (shape.type() == v1::FIELD_TYPE_ARRAY) text += ':' + std::to_string(shape.length());
  if (shape.has_key()) text += ':' + format_shape(shape.key());
  if (shape.has_element()) text += ':' + format_shape(shape.element());
  return text;
}

const v1::Field* struct_within(const v1::Field& shape) {
  if (shape.has_element()) return struct_within(shape.element());
  return shape.type() == v1::FIELD_TYPE_STRUCT ? &shape : nullptr;
}

}  // namespace orrery::cli
