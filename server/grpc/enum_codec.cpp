#include "grpc/enum_codec.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <orrery/host/quote.hpp>

#include "grpc/decode_context.hpp"
#include "state/enum_values.hpp"

namespace orrery::server {
namespace {

[[noreturn]] void refuse_enum(const Enum& names, std::string_view given, std::string_view name) {
  // gRPC's clients accept only a few kilobytes of error.
  constexpr std::size_t max_list_bytes = 600;
  std::string list;
  std::size_t listed = 0;
  for (; listed < names.members.size() && list.size() < max_list_bytes; ++listed) {
    if (listed > 0) list += ", ";
    list += names.members[listed].name;
  }
  if (listed < names.members.size()) {
    list += fmt::format(" and {} more", names.members.size() - listed);
  }
  const std::string_view how_many = names.kind == Enum::Kind::closed  ? "one of"
                                    : names.kind == Enum::Kind::flags ? "any union of"
                                                                      : "a number or one of";
  refuse("{} takes {} {}, not {}", name, how_many, list, given);
}

}  // namespace

std::int64_t parse_enum(const Enum& names, std::string_view text, std::string_view name) {
  const auto value_of = [&](std::string_view word) {
    const auto found = std::ranges::find(names.members, word, &Enum::Member::name);
    if (found == names.members.end()) refuse_enum(names, host::quote(word), name);
    return found->value;
  };
  if (names.kind != Enum::Kind::flags) return value_of(text);
  std::int64_t bits = 0;
  if (text.empty()) return bits;
  for (const absl::string_view part :
       absl::StrSplit(absl::string_view(text.data(), text.size()), '|')) {
    const absl::string_view word = absl::StripAsciiWhitespace(part);
    bits |= value_of({word.data(), word.size()});
  }
  return bits;
}

void EnumChecker::check(const Field& field, const Shape& shape, const Scalar& value,
                        std::string_view name) {
  const Enum* const names = shape.enumeration();
  if (names == nullptr) return;
  const std::int64_t number = enum_number(value);
  if (enum_takes(*names, number)) return;
  if (gathered_.insert(&field).second) add_defaults(field);
  if (defaults_.contains({&shape, number})) return;
  refuse_enum(*names,
              shape.type() == FieldType::u64 ? std::to_string(std::get<std::uint64_t>(value))
                                             : std::to_string(number),
              name);
}

void EnumChecker::add_defaults(const Field& field) {
  add_values({field.shape, PackedWriter().value(field.default_value).finish()});
  add_defaults(field.shape);
}

/// Adds what a new element starts from.
void EnumChecker::add_defaults(const Shape& shape) {
  for (const Field& member : shape.members()) add_defaults(member);
  if (!shape.element()) return;
  if (shape.kind() != Shape::Kind::array) {
    const Shape* leaf = &shape.element();
    while (leaf->kind() == Shape::Kind::array) leaf = &leaf->element();
    if (leaf != &shape.element()) defaults_.emplace(leaf, 0);
  }
  add_defaults(shape.element());
}

void EnumChecker::add_values(PackedView value) {
  const Shape& shape = value.shape();
  if (!shape.has_enums()) return;
  if (shape.kind() == Shape::Kind::scalar) {
    defaults_.insert({&shape, enum_number(value.value())});
    return;
  }
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    if (shape.key()) add_values(part.key());
    add_values(*part);
  }
}

}  // namespace orrery::server
