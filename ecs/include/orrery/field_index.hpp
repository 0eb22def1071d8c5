#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "orrery/detail/member_pointer.hpp"
#include "orrery/detail/param.hpp"

namespace orrery {
namespace detail {

class OrderedIndex;

/// A field's value in a form that orders alike for every type: by `bits`, and then by `text`.
struct IndexKey {
  std::uint64_t bits = 0;
  std::string_view text{};
  /// False for NaN, which has no place in an order.
  bool ordered = true;
};

template <class V>
IndexKey index_key(const V& value) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  if constexpr (std::is_enum_v<V>) {
    return index_key(static_cast<ScalarOf<V>>(value));
  } else if constexpr (std::is_same_v<V, Entity>) {
    return {value.id()};
  } else if constexpr (std::is_floating_point_v<V>) {
    const auto bits = __builtin_bit_cast(std::uint64_t, value == 0 ? 0.0 : double{value});
    return {bits >= sign ? ~bits : bits | sign, {}, (bits & ~sign) <= 0x7FF0000000000000};
  } else if constexpr (std::is_integral_v<V>) {
    return {static_cast<std::uint64_t>(value) ^ (std::is_signed_v<V> ? sign : 0)};
  } else {
    return {0, {reinterpret_cast<const char*>(value.data()), value.size()}};
  }
}

template <auto Member>
constexpr const MemberKey& indexed_member() {
  static_assert(Component<OwnerOf<Member>>, "only a component's field can have an index");
  static_assert(Leaf<MemberOf<Member>>,
                "an indexed field is a number, an enum, an Entity, a std::string or Bytes");
  return member_key<Member>;
}

/// Both throw if the member has no index. The second declares that a system reads it.
[[nodiscard]] const OrderedIndex& index_of(const World& world, const MemberKey& member);
[[nodiscard]] const OrderedIndex& use_index(Signature& signature, const MemberKey& member);

[[nodiscard]] Entity find_in_index(const OrderedIndex& index, IndexKey key);
[[nodiscard]] bool is_taken_in_index(const OrderedIndex& index, IndexKey key);
[[nodiscard]] std::vector<Entity> range_of_index(const OrderedIndex& index, IndexKey low,
                                                 IndexKey high, std::size_t limit);
[[nodiscard]] std::vector<Entity> end_of_index(const OrderedIndex& index, bool top,
                                               std::size_t count);

}  // namespace detail

/// What an index of the member is searched by.
template <auto Member>
using IndexValue = std::conditional_t<std::is_same_v<detail::MemberOf<Member>, std::string>,
                                      std::string_view, detail::MemberOf<Member>>;

/// Finds entities by a field that App::index or App::unique_index has named. A system takes it as a
/// parameter, and World has the same calls. Entities with equal values come in the order of their
/// ids, strings compare by their bytes, and a NaN is never found.
template <auto Member>
class FieldIndex {
 public:
  using Value = IndexValue<Member>;
  static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

  explicit FieldIndex(const detail::OrderedIndex& index) : index_(&index) {}

  /// Returns the first entity that has the value, or `Entity{}`.
  [[nodiscard]] Entity find(const Value& value) const {
    return detail::find_in_index(*index_, detail::index_key(value));
  }
  /// Whether an entity has the value, or one that is in transit holds it in a unique index.
  [[nodiscard]] bool taken(const Value& value) const {
    return detail::is_taken_in_index(*index_, detail::index_key(value));
  }
  [[nodiscard]] std::vector<Entity> find_all(const Value& value) const {
    return range(value, value);
  }
  /// Lists the entities from `low` up to and including `high`, lowest first.
  [[nodiscard]] std::vector<Entity> range(const Value& low, const Value& high,
                                          std::size_t limit = no_limit) const {
    return detail::range_of_index(*index_, detail::index_key(low), detail::index_key(high), limit);
  }
  /// Lists the entities with the highest values, highest first.
  [[nodiscard]] std::vector<Entity> top(std::size_t count) const {
    return detail::end_of_index(*index_, true, count);
  }
  [[nodiscard]] std::vector<Entity> bottom(std::size_t count) const {
    return detail::end_of_index(*index_, false, count);
  }

 private:
  const detail::OrderedIndex* index_;
};

// Clang would take a parameter named Member for detail::Member here.
template <auto Indexed>
struct detail::Param<FieldIndex<Indexed>> : ParamBase {
  static constexpr unsigned call_sites = in_system | in_predicate | in_handler;
  static constexpr bool calls_library = true;

  explicit Param(Signature& signature) : index(use_index(signature, indexed_member<Indexed>())) {}
  [[nodiscard]] FieldIndex<Indexed> argument(const IterContext& /*iter*/) const { return index; }

  FieldIndex<Indexed> index;
};

}  // namespace orrery
