#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "orrery/field_index.hpp"
#include "schema/layout.hpp"
#include "storage/paged_array.hpp"

namespace orrery::detail {

inline bool operator==(const IndexKey& a, const IndexKey& b) {
  return a.bits == b.bits && a.text == b.text && a.ordered == b.ordered;
}
inline std::strong_ordering operator<=>(const IndexKey& a, const IndexKey& b) {
  return a.bits != b.bits ? a.bits <=> b.bits : a.text <=> b.text;
}

/// The key points into the cell.
[[nodiscard]] IndexKey key_in_cell(FieldType type, const void* cell);

/// Holds a copy of one field of each entity, ordered by value and then by id. A hash table leads to
/// the first entry of each value, so a find does not walk the tree. It enforces nothing: a unique
/// index can hold a value twice, as it does until an upgrade step has mended that.
class OrderedIndex {
 public:
  struct Entry {
    std::uint64_t bits;
    Entity entity;
    std::string text;

    [[nodiscard]] IndexKey key() const { return {bits, text}; }
  };

 private:
  struct ByKeyAndId {
    using is_transparent = void;

    bool operator()(const Entry& a, const Entry& b) const {
      const auto order = a.key() <=> b.key();
      return order != 0 ? order < 0 : a.entity < b.entity;
    }
    bool operator()(const Entry& a, const IndexKey& b) const { return a.key() < b; }
    bool operator()(const IndexKey& a, const Entry& b) const { return a < b.key(); }
  };
  using Entries = std::pmr::set<Entry, ByKeyAndId>;

 public:
  using Iterator = Entries::const_iterator;

  OrderedIndex(FieldRef field, bool unique);

  [[nodiscard]] const FieldRef& field() const { return field_; }
  [[nodiscard]] const Type& type() const { return *field_.type; }
  [[nodiscard]] const FieldLayout& layout() const { return type().layout().fields()[field_.index]; }
  [[nodiscard]] bool unique() const { return unique_; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  [[nodiscard]] Iterator begin() const { return entries_.begin(); }
  [[nodiscard]] Iterator end() const { return entries_.end(); }
  /// Returns the first entry that has the key, or `end()`.
  [[nodiscard]] Iterator find(const IndexKey& key) const;
  [[nodiscard]] Iterator lower_bound(const IndexKey& key) const;
  [[nodiscard]] bool holds(Entity entity, const IndexKey& key) const;

  /// The keys of entities that are in transit to another world, which have no entries.
  using HeldKeys = std::multiset<Entry, ByKeyAndId>;
  [[nodiscard]] const HeldKeys& held_keys() const { return held_keys_; }
  void set_key_held(const IndexKey& key, bool held);

  /// Replaces the entry of the entity's slot. With no key, the slot has none.
  void set(Entity entity, const std::optional<IndexKey>& key);
  /// Replaces all entries.
  void assign(std::vector<Entry> entries);

 private:
  struct SameKey {
    using is_transparent = void;

    static IndexKey key_of(const IndexKey& key) { return key; }
    static IndexKey key_of(Iterator entry) { return entry->key(); }
    bool operator()(const auto& a, const auto& b) const { return key_of(a) == key_of(b); }
  };
  struct HashOfKey {
    using is_transparent = void;

    std::size_t operator()(const IndexKey& key) const;
    std::size_t operator()(Iterator entry) const { return (*this)(entry->key()); }
  };

  /// Makes a new entry known to the two tables.
  void link(Iterator entry);
  void erase(Iterator entry);

  FieldRef field_;
  bool unique_;
  std::pmr::unsynchronized_pool_resource nodes_;
  Entries entries_{&nodes_};
  std::pmr::unordered_set<Iterator, HashOfKey, SameKey> first_of_key_{&nodes_};
  /// A slot with no entry has a default iterator.
  PagedArray<Iterator> by_slot_;
  HeldKeys held_keys_;
};

}  // namespace orrery::detail
