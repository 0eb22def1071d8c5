#include "image/converter.hpp"

#include <algorithm>
#include <limits>

#include "schema/cell.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

/// Appends a number as a wider one.
using Widen = void (*)(const std::byte* from, Bytes& out);

/// Returns null unless `to` can represent every value of `from`.
Widen widening(FieldType from, FieldType to) {
  const auto choose = []<class From, class To>(Tag<From>, Tag<To>) -> Widen {
    if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
      using Narrow = std::numeric_limits<From>;
      using Wide = std::numeric_limits<To>;
      if constexpr (Narrow::digits <= Wide::digits && (Wide::is_signed || !Narrow::is_signed) &&
                    (Narrow::is_integer || !Wide::is_integer)) {
        return [](const std::byte* narrow, Bytes& out) {
          // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i8 is a number.
          const auto wide = static_cast<To>(load<From>(narrow));
          append(out, std::as_bytes(std::span(&wide, 1)));
        };
      }
    }
    return nullptr;
  };
  return visit_type(from, [&](auto from_tag) {
    return visit_type(to, [&](auto to_tag) { return choose(from_tag, to_tag); });
  });
}

bool is_enum_conversion(const Shape& from, const Shape& to) {
  const auto holds_integer = [](const Shape& shape) {
    return shape.type() >= FieldType::i8 && shape.type() <= FieldType::u64;
  };
  return holds_integer(from) && holds_integer(to) && (from.has_enums() || to.has_enums());
}

bool is_sequence(const Shape& shape) {
  return shape.kind() == Shape::Kind::array || shape.kind() == Shape::Kind::list;
}

/// A few stored bytes can call for many elements with large defaults.
void require_room(const std::string& path, std::size_t bytes) {
  if (bytes > max_record_bytes) throw too_large("a migrated value of " + path);
}

std::string with_enum_names(const Shape& shape) {
  if (shape.enumeration() != nullptr) return shape.enumeration()->name;
  if (!shape.element()) return to_string(shape);
  const std::string element = with_enum_names(shape.element());
  if (shape.kind() == Shape::Kind::list) return "list<" + element + ">";
  if (shape.kind() == Shape::Kind::optional) return "optional<" + element + ">";
  if (shape.key()) return "map<" + with_enum_names(shape.key()) + ", " + element + ">";
  return "array<" + element + ", " + std::to_string(shape.length()) + ">";
}

class CopyConverter final : public Converter {
 public:
  bool convert(PackedView from, PackedView /*defaults*/, Bytes& out) override {
    append(out, from.bytes());
    return true;
  }
  [[nodiscard]] bool copies() const override { return true; }
};

class NumberConverter final : public Converter {
 public:
  explicit NumberConverter(const Conversion& given)
      : widen_(widening(given.from.type(), given.to.type())) {
    given.report.note(given.path, "widened " + describe_change(given.from, given.to));
  }

  bool convert(PackedView from, PackedView /*defaults*/, Bytes& out) override {
    widen_(from.bytes().data(), out);
    return true;
  }

 private:
  Widen widen_;
};

/// For shapes of which one or both are optional.
class OptionalConverter final : public Converter {
 public:
  explicit OptionalConverter(const Conversion& given)
      : from_optional_(given.from.kind() == Shape::Kind::optional),
        to_optional_(given.to.kind() == Shape::Kind::optional),
        is_element_(given.nesting == Nesting::element),
        element_(make_converter(
            {given.report, given.path, given.from.without_optional(), given.to.without_optional(),
             to_optional_ ? Nesting::element : given.nesting,
             from_optional_ ? decltype(given.from_default){} : given.from_default})),
        element_default_(packed(given.to.without_optional().default_value())),
        empty_(given.report, given.path, "is no longer optional, and a stored one is empty") {
    if (from_optional_ == to_optional_) return;
    given.report.note(given.path, to_optional_ ? "made optional" : "no longer optional");
  }

  bool convert(PackedView from, PackedView defaults, Bytes& out) override {
    const bool present = !from_optional_ || from.size() != 0;
    if (present && from_optional_) from = from[0];
    if (!to_optional_) {
      if (present) return element_->convert(from, defaults, out);
      empty_.occur();
      if (!is_element_) append(out, defaults.bytes());
      return !is_element_;
    }
    defaults = defaults.size() != 0 ? defaults[0]
                                    : PackedView(defaults.shape().element(), element_default_);
    out.push_back(std::byte{1});
    if (!present || !element_->convert(from, defaults, out)) out.back() = std::byte{};
    return true;
  }
  [[nodiscard]] bool copies() const override {
    return from_optional_ == to_optional_ && element_->copies();
  }

 private:
  bool from_optional_;
  bool to_optional_;
  bool is_element_;
  std::unique_ptr<Converter> element_;
  Bytes element_default_;
  PossibleLoss empty_;
};

/// For arrays and lists. A list leaves out an element that is lost.
class SequenceConverter final : public Converter {
 public:
  explicit SequenceConverter(const Conversion& given)
      : path_(given.path),
        from_(given.from),
        to_(given.to),
        too_long_(given.report, path_, "has room for fewer elements than are stored") {
    std::span<const std::byte> first_default;
    if (from_.kind() == Shape::Kind::array && !given.from_default.empty()) {
      from_default_.assign(given.from_default.begin(), given.from_default.end());
      first_default = PackedView(from_, from_default_)[0].bytes();
    }
    element_ = make_converter({given.report, path_, from_.element(), to_.element(),
                               nesting_within(to_, given.nesting), first_default});
    element_default_ = packed(to_.element().default_value());
    if (!keeps_length()) given.report.note(path_, "changed " + describe_change(from_, to_));
  }

  bool convert(PackedView from, PackedView defaults, Bytes& out) override {
    if (to_.kind() == Shape::Kind::array) return to_array(from, defaults, out);
    to_list(from, out);
    return true;
  }
  [[nodiscard]] bool copies() const override { return keeps_length() && element_->copies(); }

 private:
  [[nodiscard]] bool keeps_length() const {
    return from_.kind() == to_.kind() && from_.length() == to_.length();
  }

  void to_list(PackedView from, Bytes& out) {
    require_room(path_, from.size() * to_.element().min_bytes());
    const std::size_t start = out.size();
    std::size_t count = 0;
    append_count(out, 0);
    for (const PackedView element : from) {
      count += element_->convert(element, {to_.element(), element_default_}, out) ? 1 : 0;
      require_room(path_, out.size() - start);
    }
    overwrite_count(out, start, count);
  }

  bool to_array(PackedView from, PackedView defaults, Bytes& out) {
    bool kept = true;
    const std::size_t start = out.size();
    PackedView::Iterator element = from.begin();
    for (const PackedView element_default : defaults) {
      if (element == PackedView::end()) {
        append(out, element_default.bytes());
        continue;
      }
      kept = element_->convert(*element, element_default, out) && kept;
      require_room(path_, out.size() - start);
      ++element;
    }
    if (!kept) out.resize(start);
    if (element == PackedView::end() || too_long_.has_occurred()) return kept;
    const std::span tail((*element).bytes().data(), from.bytes().data() + from.bytes().size());
    if (from_.kind() == Shape::Kind::list || !same_bytes(tail, default_tail())) too_long_.occur();
    return kept;
  }

  /// The defaults of the stored array's elements that have no room. They are made only once a value
  /// has shown that the image really holds an array of that size.
  const Bytes& default_tail() {
    if (default_tail_.empty()) {
      if (from_default_.empty()) from_default_ = packed(from_.default_value());
      const std::byte* const first = PackedView(from_, from_default_)[to_.length()].bytes().data();
      default_tail_.assign(from_default_.begin() + (first - from_default_.data()),
                           from_default_.end());
    }
    return default_tail_;
  }

  std::string path_;
  Shape from_;
  Shape to_;
  PossibleLoss too_long_;
  std::unique_ptr<Converter> element_;
  Bytes element_default_;
  Bytes from_default_;
  Bytes default_tail_;
};

/// Leaves out an entry whose key or value is lost.
class MapConverter final : public Converter {
 public:
  explicit MapConverter(const Conversion& given)
      : path_(given.path),
        to_(given.to),
        key_(make_converter({given.report, path_, given.from.key(), to_.key(), Nesting::element})),
        element_(make_converter(
            {given.report, path_, given.from.element(), to_.element(), Nesting::element})),
        key_default_(packed(to_.key().default_value())),
        element_default_(packed(to_.element().default_value())),
        collision_(given.report, path_, "has two stored keys that become one") {}

  bool convert(PackedView from, PackedView /*defaults*/, Bytes& out) override {
    require_room(path_, from.size() * to_.element().min_bytes());
    convert_entries(from);
    const auto key_of = [&](const Entry& entry) {
      return PackedView(to_.key(), std::span(bytes_).subspan(entry.start, entry.key_bytes));
    };
    const auto comes_first = [&](const Entry& a, const Entry& b) {
      return a.start < b.start ? !key_less(key_of(b), key_of(a)) : key_less(key_of(a), key_of(b));
    };
    if (!key_->copies()) std::ranges::sort(entries_, comes_first);
    const auto same_key = [](PackedView a, PackedView b) {
      return same_bytes(a.bytes(), b.bytes());
    };
    const auto repeated = std::ranges::unique(entries_, same_key, key_of);
    if (!repeated.empty()) collision_.occur();
    entries_.erase(repeated.begin(), repeated.end());
    append_count(out, entries_.size());
    for (const Entry& entry : entries_)
      append(out, std::span(bytes_).subspan(entry.start, entry.bytes));
    return true;
  }
  [[nodiscard]] bool copies() const override { return key_->copies() && element_->copies(); }

 private:
  /// Where a converted entry is in `bytes_`.
  struct Entry {
    std::size_t start;
    std::size_t key_bytes;
    std::size_t bytes;
  };

  void convert_entries(PackedView from) {
    bytes_.clear();
    entries_.clear();
    for (auto entry = from.begin(); entry != PackedView::end(); ++entry) {
      const std::size_t start = bytes_.size();
      if (!key_->convert(entry.key(), {to_.key(), key_default_}, bytes_)) continue;
      const std::size_t key_bytes = bytes_.size() - start;
      if (!element_->convert(*entry, {to_.element(), element_default_}, bytes_)) continue;
      entries_.push_back({start, key_bytes, bytes_.size() - start});
      require_room(path_, bytes_.size());
    }
  }

  std::string path_;
  Shape to_;
  std::unique_ptr<Converter> key_;
  std::unique_ptr<Converter> element_;
  Bytes key_default_;
  Bytes element_default_;
  PossibleLoss collision_;
  Bytes bytes_;
  std::vector<Entry> entries_;
};

/// Returns null if the values need no converting.
std::unique_ptr<Converter> choose_converter(const Conversion& conversion) {
  const Shape& from = conversion.from;
  const Shape& to = conversion.to;
  if (from == to) return nullptr;
  if (from.kind() == Shape::Kind::optional || to.kind() == Shape::Kind::optional) {
    return std::make_unique<OptionalConverter>(conversion);
  }
  if (is_sequence(from)) return std::make_unique<SequenceConverter>(conversion);
  if (from.kind() == Shape::Kind::map) return std::make_unique<MapConverter>(conversion);
  if (from.kind() == Shape::Kind::structure) return make_struct_converter(conversion);
  if (is_enum_conversion(from, to)) return make_enum_converter(conversion);
  return std::make_unique<NumberConverter>(conversion);
}

}  // namespace

Nesting nesting_within(const Shape& shape, Nesting nesting) {
  const bool fixed = shape.kind() == Shape::Kind::array || shape.kind() == Shape::Kind::structure;
  if (!fixed) return Nesting::element;
  return nesting == Nesting::none ? Nesting::none : Nesting::part;
}

bool is_convertible(const Shape& from, const Shape& to) {
  const Shape& a = from.without_optional();
  const Shape& b = to.without_optional();
  if (is_sequence(a) && is_sequence(b)) return is_convertible(a.element(), b.element());
  if (a.kind() != b.kind()) return false;
  if (a.kind() == Shape::Kind::map) {
    return is_convertible(a.key(), b.key()) && is_convertible(a.element(), b.element());
  }
  return a.type() == b.type() || widening(a.type(), b.type()) != nullptr ||
         is_enum_conversion(a, b);
}

std::unique_ptr<Converter> make_converter(const Conversion& conversion) {
  std::unique_ptr<Converter> converter = choose_converter(conversion);
  if (converter && !converter->copies()) return converter;
  return std::make_unique<CopyConverter>();
}

void overwrite_count(Bytes& out, std::size_t at, std::size_t count) {
  const auto narrow = static_cast<std::uint32_t>(count);
  std::memcpy(&out[at], &narrow, count_bytes);
}

Bytes packed(const Scalar& value) { return PackedWriter().value(value).finish().bytes; }

std::string describe_change(const Shape& from, const Shape& to) {
  const std::string before = with_enum_names(from);
  const std::string after = with_enum_names(to);
  if (before != after) return "from " + before + " to " + after;
  return "from " + to_string(from) + " to " + to_string(to);
}

}  // namespace orrery::detail
