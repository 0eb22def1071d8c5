#include "cli/inspector/outline.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace orrery::cli::inspector {
namespace {

using google::protobuf::Value;

constexpr std::size_t preview_parts = 8;
constexpr int preview_depth = 2;
constexpr std::size_t preview_text_bytes = 200;
constexpr std::size_t editable_text_bytes = 64 << 10;

/// Orders an object's keys: whole numbers by value, and then all other text.
struct KeyOrder {
  explicit KeyOrder(std::string_view key) : text(key) {
    const bool negative = key.starts_with('-');
    const std::string_view digits = key.substr(negative ? 1 : 0);
    if (digits.empty() || digits.find_first_not_of("0123456789") != digits.npos) return;
    signed_length = static_cast<std::ptrdiff_t>(digits.size()) * (negative ? -1 : 1);
  }

  bool operator<(const KeyOrder& other) const {
    if (signed_length != other.signed_length) return signed_length < other.signed_length;
    return signed_length < 0 ? other.text < text : text < other.text;
  }

  std::string_view text;
  std::ptrdiff_t signed_length = PTRDIFF_MAX;
};

/// The parts of a list or an object that lie in a window.
struct Slice {
  std::size_t size = 0;
  std::size_t from = 0;
  std::vector<std::pair<std::string, const Value*>> parts{};
};

/// A window past the end moves back, since the value may have shrunk.
std::size_t start_within(std::size_t size, std::size_t from, std::size_t count) {
  return from < size ? from : size - std::min(size, count);
}

Slice slice_of(const google::protobuf::ListValue& list, const Window& window) {
  Slice slice{static_cast<std::size_t>(list.values_size())};
  slice.from = start_within(slice.size, window.from, window.count);
  for (std::size_t i = slice.from; i < std::min(slice.size, slice.from + window.count); ++i) {
    slice.parts.emplace_back(std::to_string(i), &list.values(static_cast<int>(i)));
  }
  return slice;
}

Slice slice_of(const google::protobuf::Struct& object, const Window& window) {
  Slice slice{object.fields().size(), window.from};
  std::vector<KeyOrder> keys;
  keys.reserve(slice.size);
  for (const auto& [key, value] : object.fields()) keys.emplace_back(key);
  if (window.key) {
    const KeyOrder start(*window.key);
    slice.from = std::ranges::count_if(keys, [&](const KeyOrder& key) { return key < start; });
  }
  slice.from = start_within(slice.size, slice.from, window.count);
  const auto first = keys.begin() + static_cast<std::ptrdiff_t>(slice.from);
  const auto last = first + std::min(static_cast<std::ptrdiff_t>(window.count), keys.end() - first);
  if (slice.from > 0) std::nth_element(keys.begin(), first, keys.end());
  std::partial_sort(first, last, keys.end());
  for (auto key = first; key != last; ++key) {
    const std::string step(key->text);
    slice.parts.emplace_back(step, &object.fields().at(step));
  }
  return slice;
}

template <class OutlinePart>
Value branch_of(const Value& value, const Window& window, const OutlinePart& outline_part) {
  const Slice slice = value.has_list_value() ? slice_of(value.list_value(), window)
                                             : slice_of(value.struct_value(), window);
  Value branch;
  auto& fields = *branch.mutable_struct_value()->mutable_fields();
  fields["size"].set_number_value(static_cast<double>(slice.size));
  fields["from"].set_number_value(static_cast<double>(slice.from));
  auto& parts = *fields["parts"].mutable_list_value();
  for (const auto& [step, part] : slice.parts) {
    auto& pair = *parts.add_values()->mutable_list_value();
    pair.add_values()->set_string_value(step);
    *pair.add_values() = outline_part(step, *part);
  }
  return branch;
}

Value scalar_within(const Value& value, std::size_t max_bytes) {
  const std::string& text = value.string_value();
  if (text.size() <= max_bytes) return value;
  std::size_t end = preview_text_bytes;
  // The cut must not fall inside a UTF-8 sequence.
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80) --end;
  Value cut;
  (*cut.mutable_struct_value()->mutable_fields())["start"].set_string_value(text.substr(0, end));
  return cut;
}

bool has_parts(const Value& value) { return value.has_list_value() || value.has_struct_value(); }

Value preview_to_depth(const Value& value, int depth) {
  if (!has_parts(value)) return scalar_within(value, preview_text_bytes);
  return branch_of(value, {.count = depth > 0 ? preview_parts : 0, .key = {}},
                   [&](const std::string& /*step*/, const Value& part) {
                     return preview_to_depth(part, depth - 1);
                   });
}

}  // namespace

Value preview_of(const Value& value) { return preview_to_depth(value, preview_depth); }

Value outline_of(const Value& value, const std::string& path, const Windows& windows) {
  if (!has_parts(value)) return scalar_within(value, editable_text_bytes);
  const auto window = windows.find(path);
  if (window == windows.end()) return preview_of(value);
  Value branch = branch_of(value, window->second, [&](const std::string& step, const Value& part) {
    const std::string escaped = absl::StrReplaceAll(step, {{"\\", "\\\\"}, {".", "\\."}});
    return outline_of(part, path + '.' + escaped, windows);
  });
  (*branch.mutable_struct_value()->mutable_fields())["open"].set_bool_value(true);
  return branch;
}

}  // namespace orrery::cli::inspector
