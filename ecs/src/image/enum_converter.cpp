#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>

#include "image/converter.hpp"
#include "image/hint_paths.hpp"
#include "schema/cell.hpp"

namespace orrery::detail {
namespace {

/// An integer type. Its values are held as in Enum::Member.
class IntegerType {
 public:
  explicit IntegerType(FieldType type) : bytes_(bytes_of(type)), signed_(type <= FieldType::i64) {}

  [[nodiscard]] std::int64_t read(const std::byte* cell) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, cell, bytes_);
    return from_bits(bits);
  }
  void write(std::int64_t value, Bytes& out) const {
    append(out, std::as_bytes(std::span(&value, 1)).first(bytes_));
  }

  [[nodiscard]] std::uint64_t bits_of(std::int64_t value) const {
    return static_cast<std::uint64_t>(value) & (UINT64_MAX >> unused_bits());
  }
  [[nodiscard]] std::int64_t from_bits(std::uint64_t bits) const {
    if (signed_) return static_cast<std::int64_t>(bits << unused_bits()) >> unused_bits();
    return static_cast<std::int64_t>(bits << unused_bits() >> unused_bits());
  }
  /// Whether this type has the number that `value` is in the type `other`.
  [[nodiscard]] bool holds(std::int64_t value, const IntegerType& other) const {
    return from_bits(bits_of(value)) == value && (value >= 0 || signed_ == other.signed_);
  }

 private:
  [[nodiscard]] std::size_t unused_bits() const { return 64 - 8 * bytes_; }

  std::size_t bytes_;
  bool signed_;
};

/// Gives a value the number that its name has in the app. A value that has no name keeps its
/// number.
class EnumConverter final : public Converter {
 public:
  explicit EnumConverter(const Conversion& given)
      : report_(given.report),
        path_(given.path),
        from_(given.from),
        to_(given.to),
        nesting_(given.nesting),
        from_type_(from_.type()),
        to_type_(to_.type()),
        overflow_(report_, path_, "holds a number that does not fit " + to_string(to_)),
        collision_(report_, path_,
                   "holds a number that had no name, and that another name has moved to") {
    if (from_.has_enums() && to_.has_enums()) {
      match_names();
    } else if (report_.enums_have_names()) {
      report_.note(path_, to_.has_enums() ? "became an enum, by number" : "became a plain number");
    }
    if (from_.type() != to_.type()) report_.note(path_, "changed " + describe_change(from_, to_));
  }

  bool convert(PackedView from, PackedView defaults, Bytes& out) override {
    constexpr std::size_t max_remembered = 1 << 16;
    const std::int64_t stored = from_type_.read(from.bytes().data());
    const auto known = results_.find(stored);
    const std::optional<std::int64_t> value =
        known == results_.end() ? resolve(stored) : known->second;
    if (known == results_.end() && results_.size() < max_remembered)
      results_.emplace(stored, value);
    if (!value) return fall_back(stored, defaults, out);
    to_type_.write(*value, out);
    return true;
  }
  [[nodiscard]] bool copies() const override { return from_.type() == to_.type() && same_names_; }

 private:
  struct StoredName {
    std::string_view name;
    /// Empty if the name is gone.
    std::optional<std::int64_t> new_value{};
    /// Whether a discard has the name itself, and not only a field that holds it.
    bool discarded = false;
    /// The defaults that the notes already say that it became.
    std::set<std::int64_t> noted_defaults{};
  };
  struct NewName {
    std::string_view name;
    /// Whether a stored name leads to the value.
    bool inherited = false;
  };
  using ValuesByName = std::map<std::string_view, std::int64_t>;

  [[nodiscard]] std::string qualified(std::string_view name) const {
    return to_.enumeration()->name + "::" + std::string(name);
  }

  /// Gives a lost value its default, or returns false if its element is to be dropped.
  bool fall_back(std::int64_t value, PackedView defaults, Bytes& out) {
    if (nesting_ == Nesting::element) return false;
    if (const auto named = stored_names_.find(value); named != stored_names_.end()) {
      StoredName& stored = named->second;
      if (nesting_ == Nesting::part && stored.discarded) return false;
      const std::int64_t fallback = to_type_.read(defaults.bytes().data());
      if (stored.noted_defaults.insert(fallback).second) {
        report_.note(path_, qualified(stored.name) + " became the default, " + spelled(fallback));
      }
    }
    append(out, defaults.bytes());
    return true;
  }

  [[nodiscard]] std::string spelled(std::int64_t new_value) const {
    const auto named = new_names_.find(new_value);
    return named == new_names_.end() ? std::to_string(new_value) : qualified(named->second.name);
  }

  /// Returns each stored name's new name. A rename applies only while the new name is not stored,
  /// or to merge a name that is gone into another.
  [[nodiscard]] std::vector<std::string_view> new_names(const ValuesByName& target) const {
    const std::vector<Enum::Member>& members = from_.enumeration()->members;
    std::vector<std::string_view> names(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) names[i] = members[i].name;
    for (const MigrationHints::Rename& rename : report_.hints().renames) {
      const bool by_enum = rename.from.starts_with(qualified(""));
      if (!by_enum && !rename.from.starts_with(without_indices(path_) + "::")) continue;
      const std::size_t prefix = rename.from.rfind(':') + 1;
      const std::string_view from = std::string_view(rename.from).substr(prefix);
      const std::string_view to = std::string_view(rename.to).substr(prefix);
      const bool merges = std::ranges::count(names, to) != 0;
      for (std::size_t i = 0; i < members.size(); ++i) {
        const bool stays = target.contains(members[i].name);
        if (names[i] != from || (merges && (stays || target.contains(from)))) continue;
        names[i] = to;
        if (by_enum && target.contains(to)) {
          report_.require_one_enum(rename, *to_.enumeration(), without_indices(path_), stays);
        }
      }
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (!target.contains(names[i])) names[i] = members[i].name;
    }
    return names;
  }

  void match_names() {
    ValuesByName target;
    for (const auto& [name, value] : to_.enumeration()->members) {
      target.emplace(name, value);
      new_names_.emplace(value, NewName{name});
    }
    const std::vector<std::string_view> names = new_names(target);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto& [name, value] = from_.enumeration()->members[i];
      StoredName& stored = stored_names_.emplace(value, StoredName{name}).first->second;
      const auto found = target.find(names[i]);
      if (found == target.end() || stored.new_value) continue;
      stored.new_value = found->second;
      new_names_.at(found->second).inherited = true;
      if (names[i] != name) report_.note(qualified(names[i]), "renamed from " + name);
      if (found->second != value) report_.note(path_, "renumbered by name");
    }
    for (auto& [value, stored] : stored_names_) {
      if (stored.new_value) continue;
      stored.discarded = report_.may_discard(qualified(stored.name));
      if (!is_union(value)) report_.warn(qualified(stored.name), "is gone", path_);
    }
    const auto stays = [](const auto& entry) { return entry.second.new_value == entry.first; };
    same_names_ =
        new_names_.size() == stored_names_.size() && std::ranges::all_of(stored_names_, stays);
  }

  /// Whether a stored value is flags but not one bit, and so migrates without a name of its own.
  [[nodiscard]] bool is_union(std::int64_t value) const {
    return from_.enumeration()->kind == Enum::Kind::flags &&
           !std::has_single_bit(from_type_.bits_of(value));
  }

  /// An enum of two bits may have passed for a count, so either side can say that it is flags.
  std::optional<std::int64_t> resolve(std::int64_t value) {
    if (stored_names_.empty()) return keep_number(value);
    const bool was_flags = from_.enumeration()->kind == Enum::Kind::flags;
    const bool is_flags = to_.enumeration()->kind == Enum::Kind::flags;
    const auto stored = stored_names_.find(value);
    const bool named = stored != stored_names_.end();
    if (named && (!was_flags || (!is_flags && stored->second.new_value)))
      return follow(stored->second);
    if (named && stored->second.new_value && !is_same_union(value, *stored->second.new_value)) {
      return stored->second.new_value;
    }
    if (!was_flags && !is_flags) return keep_number(value);
    const auto [bits, whole] = move_bits(value);
    if (is_flags) return bits;
    if (whole) return unless_inherited(bits);
    return bits == 0 ? std::nullopt : std::optional(bits);
  }

  /// Whether a name is a union of the same bits in both versions, but for bits that came or went.
  /// If not, its number only looked like a union, as the 3 of a count can.
  [[nodiscard]] bool is_same_union(std::int64_t old_value, std::int64_t new_value) const {
    std::uint64_t moved = 0;
    for (const auto& [value, name] : stored_names_) {
      const std::uint64_t bit = from_type_.bits_of(value);
      if (!std::has_single_bit(bit) || (from_type_.bits_of(old_value) & bit) == 0) continue;
      moved |= to_type_.bits_of(name.new_value.value_or(0));
    }
    std::uint64_t inherited = 0;
    for (const auto& [value, name] : new_names_) {
      const std::uint64_t bit = to_type_.bits_of(value);
      if (name.inherited && std::has_single_bit(bit)) inherited |= bit;
    }
    return (to_type_.bits_of(new_value) & inherited) == moved;
  }

  std::optional<std::int64_t> follow(const StoredName& stored) {
    if (!stored.new_value) report_.lose_name(qualified(stored.name), path_);
    return stored.new_value;
  }

  std::optional<std::int64_t> keep_number(std::int64_t value) {
    if (to_type_.holds(value, from_type_)) return unless_inherited(value);
    overflow_.occur();
    return std::nullopt;
  }

  /// Checks the result for a value that had no name, which must stay apart from those that had one.
  std::optional<std::int64_t> unless_inherited(std::int64_t value) {
    const auto taken = new_names_.find(value);
    if (taken == new_names_.end()) return value;
    if (taken->second.inherited) {
      collision_.occur();
      return std::nullopt;
    }
    report_.note(path_, "a stored number that had no name is now " + qualified(taken->second.name));
    return value;
  }

  /// Clears the bits that are lost, and also returns whether none was.
  std::pair<std::int64_t, bool> move_bits(std::int64_t value) {
    std::uint64_t moved = 0;
    bool whole = true;
    for (std::uint64_t rest = from_type_.bits_of(value); rest != 0; rest &= rest - 1) {
      const std::int64_t bit = from_type_.from_bits(std::uint64_t{1} << std::countr_zero(rest));
      const auto stored = stored_names_.find(bit);
      const auto result = stored == stored_names_.end() ? keep_number(bit) : follow(stored->second);
      moved |= to_type_.bits_of(result.value_or(0));
      whole = whole && result.has_value();
    }
    return {to_type_.from_bits(moved), whole};
  }

  MigrationReport& report_;
  std::string path_;
  Shape from_;
  Shape to_;
  Nesting nesting_;
  IntegerType from_type_;
  IntegerType to_type_;
  PossibleLoss overflow_;
  PossibleLoss collision_;
  /// Both are by value, and are empty unless both shapes are enums.
  std::map<std::int64_t, StoredName> stored_names_;
  std::map<std::int64_t, NewName> new_names_;
  bool same_names_ = true;
  std::unordered_map<std::int64_t, std::optional<std::int64_t>> results_;
};

}  // namespace

std::unique_ptr<Converter> make_enum_converter(const Conversion& conversion) {
  return std::make_unique<EnumConverter>(conversion);
}

}  // namespace orrery::detail
