#include "orrery/detail/enum_names.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

#include "schema/cell.hpp"
#include "schema/errors.hpp"
#include "schema/validation.hpp"

namespace orrery::detail {
namespace {

/// A name this near the end of the window suggests that there are more past it.
constexpr std::int64_t window_margin = 16;

/// Splits at the commas that are outside all brackets and character literals.
std::vector<std::string_view> split_arguments(std::string_view text) {
  std::vector<std::string_view> arguments;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\'')
      at = std::min(text.find('\'', at + (text.substr(at, 2) == "'\\" ? 3 : 2)), text.size());
    if (c == '(' || c == '<' || c == '{') ++depth;
    if (c == ')' || c == '>' || c == '}') --depth;
    if (c != ',' || depth != 0) continue;
    arguments.push_back(text.substr(begin, at - begin));
    begin = at + 1;
  }
  if (begin < text.size()) arguments.push_back(text.substr(begin));
  return arguments;
}

/// Returns the name that the text ends with, or nothing if it ends with a number or a bracket.
std::string_view last_name_in(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const std::string_view name = text.substr(text.find_last_of(": )>'-") + 1);
  return name.empty() || (name[0] >= '0' && name[0] <= '9') ? std::string_view() : name;
}

/// Converts a number as a cast to the enum's integer type does.
std::int64_t wrapped_to(FieldType integer, std::int64_t value) {
  return visit_type(integer, [&]<class V>(Tag<V>) -> std::int64_t {
    if constexpr (std::is_integral_v<V>) {
      return static_cast<std::int64_t>(static_cast<V>(value));
    } else {
      return value;
    }
  });
}

template <std::int64_t... Value>
std::vector<std::int64_t> values_in(std::integer_sequence<std::int64_t, Value...> /*values*/) {
  return {Value...};
}

/// The names that the compiler gave, by their values.
class FoundNames {
 public:
  explicit FoundNames(const EnumDescriptor& descriptor)
      : type_(descriptor.type), one_byte_(descriptor.outliers == nullptr) {
    window_end_ = one_byte_ ? 0 : enum_window_begin;
    for (const char* block : descriptor.blocks) {
      if (block == nullptr) break;
      std::vector<std::int64_t> values(one_byte_ ? 256 : enum_block);
      for (std::int64_t& value : values) value = window_end_++;
      read(block, values);
    }
    if (!one_byte_) read(descriptor.outliers, values_in(EnumOutliers{}));
  }

  [[nodiscard]] std::vector<Enum::Member> members() const {
    std::vector<Enum::Member> members;
    members.reserve(names_.size());
    for (const auto& [value, name] : names_) members.push_back({std::string(name), value});
    return members;
  }

  [[nodiscard]] Enum::Kind kind(bool has_or_operator) const {
    const auto values = std::views::keys(names_);
    const auto marks_no_value = [&](std::int64_t value) { return value == 0 || is_extreme(value); };
    if (unusable_ || names_.size() < 2 || std::ranges::all_of(values, marks_no_value)) {
      return Enum::Kind::open;
    }
    if (has_or_operator || are_bits()) return Enum::Kind::flags;
    const auto suggests_more = [&](std::int64_t value) { return is_far_out(value); };
    return std::ranges::any_of(values, suggests_more) ? Enum::Kind::open : Enum::Kind::closed;
  }

 private:
  /// g++ ends the text with "Values = {Item::sword, (Item)1}]", and Clang with
  /// "Values = <Item::sword, 1>]".
  void read(std::string_view text, std::span<const std::int64_t> values) {
    constexpr std::string_view before = "Values = ";
    text.remove_prefix(text.rfind(before) + before.size() + 1);
    const std::vector<std::string_view> spelled = split_arguments(text.substr(0, text.size() - 2));
    unusable_ = unusable_ || spelled.size() != values.size();
    for (std::size_t i = 0; spelled.size() == values.size() && i < values.size(); ++i) {
      const std::string_view name = last_name_in(spelled[i]);
      if (is_identifier(name)) {
        names_.emplace(wrapped_to(type_, values[i]), name);
      } else if (!name.empty()) {
        unusable_ = true;
      }
    }
  }

  [[nodiscard]] std::uint64_t all_bits() const { return UINT64_MAX >> (64 - 8 * bytes_of(type_)); }

  /// Whether the value is -1, or the least or greatest of the enum's type or of a narrower one.
  [[nodiscard]] bool is_extreme(std::int64_t value) const {
    constexpr std::int64_t extremes[] = {-1,         UINT8_MAX, INT16_MAX, UINT16_MAX, INT32_MAX,
                                         UINT32_MAX, INT64_MAX, INT16_MIN, INT32_MIN};
    const auto bits = static_cast<std::uint64_t>(value) & all_bits();
    return std::ranges::find(extremes, value) != std::end(extremes) || bits == all_bits() >> 1 ||
           (value < 0 && bits == (all_bits() >> 1) + 1);
  }

  [[nodiscard]] bool is_far_out(std::int64_t value) const {
    if (one_byte_ || is_extreme(value)) return false;
    // The start of the window is at the top of an unsigned type.
    const std::int64_t start = wrapped_to(type_, enum_window_begin);
    if (start > 0 && value >= start) return value == start;
    return value <= enum_window_begin || value >= window_end_ - window_margin;
  }

  /// Whether the values are single bits, perhaps with a zero and fewer unions of them, and cannot
  /// pass for a plain count.
  [[nodiscard]] bool are_bits() const {
    std::uint64_t singles = 0;
    std::uint64_t in_unions = 0;
    std::uint64_t greatest = 0;
    std::uint64_t unions = 0;
    for (const auto& [value, name] : names_) {
      const auto bits = static_cast<std::uint64_t>(value) & all_bits();
      if (bits == 0 || (is_extreme(value) && !std::has_single_bit(bits))) continue;
      (std::has_single_bit(bits) ? singles : in_unions) |= bits;
      unions += std::has_single_bit(bits) ? 0 : 1;
      greatest = std::max(greatest, bits);
    }
    const auto count = static_cast<std::uint64_t>(std::popcount(singles));
    const std::uint64_t gaps = greatest - count - unions;
    return count >= 2 && unions < count && (in_unions & ~singles) == 0 &&
           gaps > (unions == 0 ? 0U : 1U);
  }

  FieldType type_;
  bool one_byte_;
  std::int64_t window_end_;
  std::map<std::int64_t, std::string_view> names_;
  /// Whether a name was found that a schema cannot hold.
  bool unusable_ = false;
};

std::vector<Enum::Member> listed_members(const EnumDescriptor& descriptor) {
  std::vector<Enum::Member> members;
  const std::size_t bytes = bytes_of(descriptor.type);
  const auto* value = static_cast<const std::byte*>(descriptor.listed_values);
  for (const std::string_view name : split_arguments(descriptor.listed_names)) {
    std::int64_t bits = 0;
    std::memcpy(&bits, std::exchange(value, value + bytes), bytes);
    const std::int64_t number = wrapped_to(descriptor.type, bits);
    members.insert(std::ranges::upper_bound(members, number, {}, &Enum::Member::value),
                   {std::string(last_name_in(name)), number});
  }
  return members;
}

}  // namespace

Enum describe_enum(const EnumDescriptor& descriptor) {
  const std::string_view signature = descriptor.signature;
  const std::string_view name = last_name_in(signature.substr(0, signature.size() - 1));
  Enum result{name.empty() ? "unnamed" : std::string(name), descriptor.kind};
  if (descriptor.blocks[0] == nullptr) {
    result.members = listed_members(descriptor);
    return result;
  }
  const FoundNames found(descriptor);
  result.members = found.members();
  if (result.kind == Enum::Kind{}) result.kind = found.kind(descriptor.has_or_operator);
  if (result.members.empty() && result.kind != Enum::Kind::open) {
    throw invalid_argument("no name of the enum " + result.name +
                           " was found; list them in its macro");
  }
  return result;
}

}  // namespace orrery::detail
