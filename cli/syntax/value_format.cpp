#include "cli/syntax/value_format.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/syntax/enum_names.hpp"
#include "cli/syntax/part.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

/// Text of an unknown type is quoted too, since it may be a user's.
bool needs_quotes(const v1::Field& shape) {
  return shape.type() == v1::FIELD_TYPE_STRING || shape.type() == v1::FIELD_TYPE_UNSPECIFIED ||
         is_compound(shape);
}

std::string format_scalar(const google::protobuf::Value& value, const v1::Field& shape) {
  if (value.has_null_value()) return "null";
  if (value.has_bool_value()) return fmt::to_string(value.bool_value());
  if (value.has_string_value()) {
    return needs_quotes(shape) ? in_quotes(value.string_value())
                               : enum_name(value.string_value(), shape);
  }
  if (!value.has_number_value()) return "<too large>";
  // As a double, the float 0.1 would read 0.10000000149011612.
  if (shape.type() == v1::FIELD_TYPE_F32) {
    return fmt::to_string(static_cast<float>(value.number_value()));
  }
  return enum_name(fmt::to_string(value.number_value()), shape);
}

/// Orders decimal numbers, of any size, by their values.
bool is_lower_number(std::string_view a, std::string_view b) {
  if (a.starts_with('-') != b.starts_with('-')) return a.starts_with('-');
  if (a.starts_with('-')) std::swap(a, b);
  return std::pair(a.size(), a) < std::pair(b.size(), b);
}

}  // namespace

ValueFormatter::ValueFormatter(const Invocation& invocation, Width width)
    : width_(invocation.has(full_flag.name) ? SIZE_MAX : static_cast<std::size_t>(width)) {}

std::string ValueFormatter::format(const google::protobuf::Value& value, const v1::Field& shape) {
  if (!value.has_list_value() && !value.has_struct_value()) {
    return format_scalar(value, without_optional(shape));
  }
  std::string text;
  append(value, shape, text);
  return text;
}

std::string ValueFormatter::join(std::size_t count, char separator,
                                 const std::function<std::string(std::size_t)>& text_of) {
  std::string text;
  append_items(count, separator, text, [&](std::size_t i) { text += text_of(i); });
  return text;
}

void ValueFormatter::explain_cuts() {
  if (!cut_ || std::exchange(explained_, true)) return;
  print_note("long values are cut short; --full shows them whole, and a path shows a part");
}

void ValueFormatter::append(const google::protobuf::Value& value, const v1::Field& shape,
                            std::string& out) {
  const v1::Field& held = without_optional(shape);
  if (value.has_list_value()) {
    const auto& elements = value.list_value().values();
    out += '[';
    append_items(elements.size(), ',', out, [&](std::size_t i) {
      append(elements[static_cast<int>(i)], held.element(), out);
    });
    out += ']';
  } else if (value.has_struct_value() && held.type() == v1::FIELD_TYPE_STRUCT) {
    append_struct(value.struct_value(), held, out);
  } else if (value.has_struct_value()) {
    append_map(value.struct_value(), held, out);
  } else if (value.has_string_value() &&
             (needs_quotes(held) || held.type() == v1::FIELD_TYPE_BYTES)) {
    append_text(value.string_value(), needs_quotes(held), out);
  } else {
    out += format_scalar(value, held);
  }
}

void ValueFormatter::append_text(const std::string& text, bool quoted, std::string& out) {
  std::size_t kept = std::min(text.size(), width_);
  // The cut never falls inside a UTF-8 sequence.
  while (kept > 0 && kept < text.size() && (text[kept] & 0xC0) == 0x80) --kept;
  const std::string_view shown(text.data(), kept);
  const bool is_cut = kept < text.size();
  // The quotes keep the mark of a cut from being read as part of a bare word.
  out += quoted || is_cut || text.empty() ? in_quotes(shown) : std::string(shown);
  if (is_cut) out += fmt::format("<{} more>", text.size() - kept);
  cut_ = cut_ || is_cut;
}

void ValueFormatter::append_map(const google::protobuf::Struct& map, const v1::Field& shape,
                                std::string& out) {
  const bool has_text_keys = needs_quotes(shape.key());
  const bool has_number_keys = !has_text_keys && shape.key().type() != v1::FIELD_TYPE_BOOL;
  std::vector<const std::string*> keys;
  for (const auto& [key, element] : map.fields()) keys.push_back(&key);
  std::ranges::sort(keys, [&](const std::string* a, const std::string* b) {
    return has_number_keys ? is_lower_number(*a, *b) : *a < *b;
  });
  out += '{';
  append_items(keys.size(), ',', out, [&](std::size_t i) {
    if (has_text_keys) {
      append_text(*keys[i], true, out);
    } else {
      out += enum_name(*keys[i], shape.key());
    }
    out += ':';
    append(map.fields().at(*keys[i]), shape.element(), out);
  });
  out += '}';
}

void ValueFormatter::append_struct(const google::protobuf::Struct& object, const v1::Field& shape,
                                   std::string& out) {
  out += '{';
  for (const v1::Field& member : shape.members()) {
    const auto found = object.fields().find(member.name());
    if (found == object.fields().end()) continue;
    out += (out.ends_with('{') ? "" : ",") + member.name() + ':';
    append(found->second, member, out);
  }
  out += '}';
}

void ValueFormatter::append_items(std::size_t count, char separator, std::string& out,
                                  const std::function<void(std::size_t)>& append_item) {
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) out += separator;
    // One item is hardly longer than the mark that would replace it.
    if (out.size() >= width_ && count - i > 1) {
      out += fmt::format("<{} more>", count - i);
      cut_ = true;
      return;
    }
    append_item(i);
  }
}

}  // namespace orrery::cli
