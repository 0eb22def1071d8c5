#include "schema/validation.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "schema/cell.hpp"
#include "schema/errors.hpp"
#include "schema/fields.hpp"

namespace orrery::detail {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_index(std::string_view name) {
  return !name.empty() && name.size() <= max_name_bytes && std::ranges::all_of(name, is_digit);
}

/// Checks that dotted field names form a tree of structs and arrays, since clients see a value as
/// such a tree.
class FieldTree {
 public:
  explicit FieldTree(std::string owner) : owner_(std::move(owner)) {}

  void add(const Field& field) {
    const std::string_view name = field.name;
    std::size_t depth = field.shape.depth();
    for (std::size_t begin = 0; begin <= name.size();) {
      if (++depth > max_nesting) {
        throw limit_exceeded(describe_field(name) + " is nested more than " +
                             std::to_string(max_nesting) + " deep");
      }
      const std::size_t end = std::min(name.find('.', begin), name.size());
      const std::string_view segment = name.substr(begin, end - begin);
      if (!is_identifier(segment) && (begin == 0 || !is_index(segment))) {
        throw invalid_argument(describe_field(name) +
                               " must be identifiers of at most 128 bytes, or indices, " +
                               "joined by dots");
      }
      if (begin != 0) branches_[name.substr(0, begin - 1)].insert(segment);
      begin = end + 1;
    }
    if (!leaves_.insert(name).second)
      throw invalid_argument(describe_field(name) + " is given twice");
  }

  void check() const {
    for (const auto& [name, segments] : branches_) {
      if (leaves_.contains(name))
        throw invalid_argument(describe_field(name) + " also has fields inside it");
      if (std::ranges::none_of(segments, is_index)) continue;
      for (std::size_t i = 0; i < segments.size(); ++i) {
        if (segments.contains(std::to_string(i))) continue;
        throw invalid_argument(describe_field(name) +
                               " is an array, so it must hold the indices from 0 up, with " +
                               "no gaps and no names");
      }
    }
  }

 private:
  [[nodiscard]] std::string describe_field(std::string_view name) const {
    return "the field " + quote(name) + " of " + owner_;
  }

  std::string owner_;
  std::set<std::string_view> leaves_;
  std::map<std::string_view, std::set<std::string_view>> branches_;
};

void validate_fields(const std::string& owner, std::vector<Field>& fields, std::size_t max_fields) {
  for (Field& field : fields) complete(field, "the field " + quote(field.name) + " of " + owner);
  fields = without_structs(fields);
  if (fields.size() > max_fields) {
    throw limit_exceeded(owner + " has " + std::to_string(fields.size()) +
                         " fields, and the limit is " + std::to_string(max_fields) +
                         " (max_fields)");
  }
  FieldTree tree(owner);
  std::size_t bytes = 0;
  for (const Field& field : fields) {
    tree.add(field);
    bytes += field.shape.min_bytes();
  }
  tree.check();
  if (bytes > max_record_bytes) throw too_large(owner);
}

/// A plain integer stands for an enum too, since a client need not know the names.
bool same_shape(const Shape& a, const Shape& b) {
  if (a.kind() != Shape::Kind::scalar || (a.has_enums() && b.has_enums())) return a == b;
  return a.type() == b.type();
}

std::string field_difference(std::span<const Field> known, std::span<const Field> given,
                             const std::string& noun) {
  const auto describe = [](const Field& field) {
    return quote(field.name) + " (" + to_string(field.shape) + ")";
  };
  for (std::size_t i = 0; i < std::max(known.size(), given.size()); ++i) {
    if (i == known.size()) return "it has no " + noun + " " + describe(given[i]);
    if (i == given.size()) return "it also has the " + noun + " " + describe(known[i]);
    if (known[i].name != given[i].name || describe(known[i]) != describe(given[i])) {
      return "it has the " + noun + " " + describe(known[i]) + " in place of " + describe(given[i]);
    }
    if (!same_shape(known[i].shape, given[i].shape)) {
      return "its " + noun + " " + quote(known[i].name) + " has other names or members";
    }
    if (!same_scalar(known[i].default_value, given[i].default_value)) {
      return "its " + noun + " " + quote(known[i].name) + " has another default";
    }
  }
  return {};
}

}  // namespace

bool is_identifier(std::string_view name) {
  const auto fits = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
  };
  return !name.empty() && name.size() <= max_name_bytes && !is_digit(name[0]) &&
         std::ranges::all_of(name, fits);
}

void require_identifier(std::string_view name, const std::string& what) {
  if (is_identifier(name)) return;
  throw invalid_argument(quote(name) + " cannot be " + what +
                         ", which has 1 to 128 letters, digits and " +
                         "underscores, and does not start with a digit");
}

std::string_view unqualified(std::string_view name) {
  return name.substr(name.find_last_of(": ") + 1);
}

Schema validated(Schema schema, std::size_t max_fields) {
  const std::string& name = schema.name;
  require_identifier(name, "a type's name");
  if (schema.kind < Kind::component || schema.kind > Kind::input) {
    throw invalid_argument(name + " is of no known kind");
  }
  validate_fields(name, schema.fields, max_fields);
  validate_fields("the reply to " + name, schema.reply_fields, max_fields);

  if (schema.cascade && schema.kind != Kind::relation) {
    throw invalid_argument(name + " cannot cascade, since it is no relation");
  }
  if (!schema.reply_fields.empty() && schema.kind != Kind::event && schema.kind != Kind::input) {
    throw invalid_argument(name + " cannot have a reply, since it is no event or input");
  }
  return schema;
}

std::string schema_difference(const Schema& known, const Schema& given) {
  if (known.kind != given.kind) return "its kind is " + std::string(to_string(known.kind));
  if (known.cascade != given.cascade) return known.cascade ? "it cascades" : "it does not cascade";
  std::string found = field_difference(flattened(known.fields), flattened(given.fields), "field");
  if (!found.empty()) return found;
  return field_difference(flattened(known.reply_fields), flattened(given.reply_fields),
                          "reply field");
}

}  // namespace orrery::detail
