#include "orrery/path.hpp"

#include <algorithm>
#include <charconv>

#include "schema/cell.hpp"
#include "schema/errors.hpp"

namespace orrery {
namespace {

using detail::invalid_argument;
using host::quote;

using Step = Path::Step;

/// Accepts only the one plain spelling of a number, so that two spellings never name one thing.
template <class V>
std::optional<V> parse_number(std::string_view text) {
  V number{};
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text ? std::optional(number) : std::nullopt;
}

/// Reads an enum's name, or the names of flags joined by "|".
std::optional<std::int64_t> value_of_names(const Enum& names, std::string_view text) {
  for (std::int64_t bits = 0;;) {
    const std::size_t bar = names.kind == Enum::Kind::flags ? text.find('|') : text.npos;
    const auto named = std::ranges::find(names.members, text.substr(0, bar), &Enum::Member::name);
    if (named == names.members.end()) return std::nullopt;
    bits |= named->value;
    if (bar == text.npos) return bits;
    text.remove_prefix(bar + 1);
  }
}

Step parse_step(const Shape& shape, const std::string& text, const std::string& owner) {
  if (shape.kind() == Shape::Kind::map) return {.key = parse_key(shape.key(), text, owner)};
  if (shape.kind() == Shape::Kind::scalar) {
    throw invalid_argument(owner + " is " + to_string(shape) + ", and has no part " + quote(text));
  }
  if (shape.kind() == Shape::Kind::structure) {
    const auto found = std::ranges::find(shape.members(), text, &Field::name);
    if (found == shape.members().end()) {
      throw invalid_argument(owner + " has no field " + quote(text) +
                             detail::suggest(text, shape.members(), &Field::name));
    }
    return {static_cast<std::size_t>(found - shape.members().begin())};
  }
  const auto index = parse_number<std::uint32_t>(text);
  if (!index) throw invalid_argument(owner + " takes an index, not " + quote(text));
  if (shape.kind() == Shape::Kind::array && *index >= shape.length()) {
    throw invalid_argument(owner + " has " + std::to_string(shape.length()) +
                           " elements, so it has no element " + text);
  }
  return {*index};
}

/// Where a part is in its parent, or where it would be inserted.
struct Place {
  std::optional<PackedView> part;
  /// The start of the part, or of its key.
  const std::byte* start;
};

/// Bisects a map whose entries all have one size.
Place locate_fixed_entry(PackedView map, PackedView key) {
  const auto key_at = [&](std::size_t index) {
    const std::size_t size = key.bytes().size();
    return PackedView(key.shape(), {map[index].bytes().data() - size, size});
  };
  std::size_t low = 0;
  for (std::size_t high = map.size(); low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (key_less(key_at(middle), key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == map.size()) return {std::nullopt, map.bytes().data() + map.bytes().size()};
  const PackedView found = key_at(low);
  return {key_less(key, found) ? std::nullopt : std::optional(map[low]), found.bytes().data()};
}

Place locate(PackedView parent, const Step& step) {
  const std::byte* const end = parent.bytes().data() + parent.bytes().size();
  if (parent.shape().kind() != Shape::Kind::map) {
    if (step.index >= parent.size()) return {std::nullopt, end};
    const PackedView part = parent[step.index];
    return {part, part.bytes().data()};
  }
  const PackedView key(parent.shape().key(), step.key);
  if (key.shape().has_fixed_size() && parent.shape().element().has_fixed_size()) {
    return locate_fixed_entry(parent, key);
  }
  for (auto entry = parent.begin(); entry != PackedView::end(); ++entry) {
    if (key_less(entry.key(), key)) continue;
    return {key_less(key, entry.key()) ? std::nullopt : std::optional(*entry),
            entry.key().bytes().data()};
  }
  return {std::nullopt, end};
}

/// Replaces `size` bytes from `start`, which points into `whole`.
void splice(Bytes& whole, const std::byte* start, std::size_t size, const Bytes& with) {
  const std::ptrdiff_t at = start - whole.data();
  const auto growth = static_cast<std::ptrdiff_t>(with.size() - size);
  if (growth > 0) whole.insert(whole.begin() + at, growth, std::byte{});
  if (growth < 0) whole.erase(whole.begin() + at, whole.begin() + at - growth);
  std::ranges::copy(with, whole.begin() + at);
}

Bytes packed_default(const Shape& shape) {
  return PackedWriter().value(shape.default_value()).finish().bytes;
}

}  // namespace

struct Path::Steps {
  std::string owner;
  std::string text;
  Shape root;
  std::vector<Step> steps{};
  /// The part's own shape, and that shape as an optional if the part may be missing.
  Shape target{};
  Shape shape{};

  [[nodiscard]] std::string name_before(const Step& step) const {
    return step.text_before == 0 ? owner : owner + '.' + text.substr(0, step.text_before - 1);
  }

  /// Follows the steps from `depth` on within `part`, a view into `whole`, and replaces what they
  /// lead to. A null `value` removes it. Only the last thing that this does changes `whole`.
  void write(Bytes& whole, PackedView part, std::size_t depth, const Bytes* value) const {
    const std::byte* const start = part.bytes().data();
    if (depth == steps.size()) return splice(whole, start, part.bytes().size(), *value);
    if (part.shape().kind() == Shape::Kind::optional) {
      if (part.size() != 0) return write(whole, part[0], depth, value);
      if (value == nullptr) return;
      Bytes made = make(part.shape().element(), depth, value);
      made.insert(made.begin(), std::byte{1});
      return splice(whole, start, 1, made);
    }
    const Step& step = steps[depth];
    const Place place = locate(part, step);
    if (place.part && (value != nullptr || depth + 1 < steps.size())) {
      return write(whole, *place.part, depth + 1, value);
    }
    if (!place.part) require_insertable(part, step, value != nullptr);
    if (!place.part && value == nullptr) return;

    Bytes entry = step.key.bytes;
    std::size_t removed = 0;
    if (place.part) {
      entry.clear();
      removed = place.part->bytes().data() + place.part->bytes().size() - place.start;
    } else {
      detail::append(entry, make(part.shape().element(), depth + 1, value));
    }
    const auto count = static_cast<std::uint32_t>(place.part ? part.size() - 1 : part.size() + 1);
    const std::ptrdiff_t count_at = start - whole.data();
    splice(whole, place.start, removed, entry);
    std::memcpy(whole.data() + count_at, &count, sizeof(count));
  }

  /// Makes a missing part from its default.
  [[nodiscard]] Bytes make(const Shape& missing, std::size_t depth, const Bytes* value) const {
    Bytes made = packed_default(missing);
    write(made, {missing, made}, depth, value);
    return made;
  }

  void require_insertable(PackedView parent, const Step& step, bool appends) const {
    if (parent.shape().kind() == Shape::Kind::map || (appends && step.index == parent.size()))
      return;
    throw invalid_argument(name_before(step) + " has " + std::to_string(parent.size()) +
                           " elements, so it has no element " + std::to_string(step.index));
  }

  /// Whether the last step is into a list or a map.
  bool removable = false;
};

Path::Path(const Shape& shape, std::string_view text, const std::string& owner) {
  Steps made{owner, std::string(text), shape};
  const Shape* at = &made.root;
  bool certain = true;
  for (std::string_view rest = text;; rest.remove_prefix(1)) {
    const Shape& parent = at->without_optional();
    const std::size_t text_before = text.size() - rest.size();
    const std::string parent_name = made.name_before({.text_before = text_before});
    Step& step = made.steps.emplace_back(parse_step(parent, take_path_step(rest), parent_name));
    step.text_before = text_before;
    made.removable = parent.kind() == Shape::Kind::list || parent.kind() == Shape::Kind::map;
    certain = certain && &parent == at && !made.removable;
    at = parent.kind() == Shape::Kind::structure ? &parent.members()[step.index].shape
                                                 : &parent.element();
    if (rest.empty()) break;
  }
  made.target = *at;
  made.shape = certain || at->kind() == Shape::Kind::optional ? *at : Shape::optional(*at);
  steps_ = std::make_shared<const Steps>(std::move(made));
}

std::string_view Path::text() const { return empty() ? std::string_view() : steps_->text; }

std::span<const Path::Step> Path::steps() const { return steps_->steps; }

const Shape& Path::shape() const { return steps_->shape; }

std::optional<PackedView> Path::find(PackedView whole) const {
  for (const Step& step : steps_->steps) {
    if (whole.shape().kind() == Shape::Kind::optional) {
      if (whole.size() == 0) return std::nullopt;
      whole = whole[0];
    }
    const Place place = locate(whole, step);
    if (!place.part) return std::nullopt;
    whole = *place.part;
  }
  return whole;
}

Scalar Path::get(PackedView whole) const {
  const std::optional<PackedView> part = find(whole);
  return value_of(part ? part->bytes() : std::span<const std::byte>());
}

Scalar Path::value_of(std::span<const std::byte> part) const {
  if (part.empty()) return shape().default_value();
  const PackedView found(steps_->target, part);
  if (shape().kind() == found.shape().kind()) return found.value();
  return PackedWriter().presence(true).value(found).finish();
}

void Path::set(Packed& whole, const Scalar& value) const {
  const Steps& steps = *steps_;
  const auto name = [&] { return steps.owner + '.' + steps.text; };
  if (!detail::fits(shape(), value)) throw detail::wrong_type(name(), shape(), value);
  const bool wrapped =
      shape().kind() == Shape::Kind::optional && type_of(value) == FieldType::compound;
  const bool is_optional = steps.target.kind() == Shape::Kind::optional;
  Bytes part = PackedWriter().value(value).finish().bytes;
  const bool removes = wrapped && !is_optional && part[0] == std::byte{};
  if (removes && !steps.removable) {
    throw invalid_argument(name() + " cannot be null, since it is no optional, element or entry");
  }
  if (wrapped && !is_optional) part.erase(part.begin());
  if (!wrapped && is_optional) part.insert(part.begin(), std::byte{1});
  steps.write(whole.bytes, {steps.root, whole}, 0, removes ? nullptr : &part);
}

std::string take_path_step(std::string_view& rest) {
  std::string step;
  while (!rest.empty() && rest[0] != '.') {
    if (rest[0] == '\\' && rest.size() > 1) rest.remove_prefix(1);
    step += rest[0];
    rest.remove_prefix(1);
  }
  return step;
}

std::string path_step(PackedView key) {
  const auto spell = []<class V>(const V& value) {
    std::string text;
    if constexpr (std::is_same_v<V, bool>) {
      text = value ? "true" : "false";
    } else if constexpr (std::is_integral_v<V>) {
      text = std::to_string(value);
    } else if constexpr (std::is_same_v<V, Entity>) {
      text = std::to_string(value.id());
    } else if constexpr (std::is_same_v<V, std::string>) {
      for (const char c : value) (c == '.' || c == '\\' ? text += '\\' : text) += c;
    }
    return text;
  };
  return std::visit(spell, key.value());
}

Packed parse_key(const Shape& key, std::string_view text, const std::string& owner) {
  const Enum* const names = key.enumeration();
  const auto parse = [&]<class V>(detail::Tag<V>) -> std::optional<Scalar> {
    if constexpr (std::is_same_v<V, bool>) {
      if (text == "true" || text == "false") return text == "true";
    } else if constexpr (std::is_integral_v<V>) {
      if (const auto number = parse_number<V>(text)) return *number;
      if (names == nullptr) return std::nullopt;
      if (const auto named = value_of_names(*names, text)) return static_cast<V>(*named);
    } else if constexpr (std::is_same_v<V, Entity>) {
      if (const auto id = parse_number<std::uint64_t>(text)) return Entity(*id);
    } else if constexpr (std::is_same_v<V, std::string>) {
      return std::string(text);
    }
    return std::nullopt;
  };
  if (const std::optional<Scalar> parsed = detail::visit_type(key.type(), parse)) {
    return PackedWriter().value(*parsed).finish();
  }
  if (names == nullptr) {
    throw invalid_argument(owner + " has keys of type " + to_string(key) + ", not " + quote(text));
  }
  throw invalid_argument(owner + " has keys of the enum " + names->name + ", which has no " +
                         quote(text) + detail::suggest(text, names->members, &Enum::Member::name));
}

}  // namespace orrery
