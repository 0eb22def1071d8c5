#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "orrery/selector.hpp"
#include "storage/storage.hpp"

namespace orrery::detail {

/// A row that may match a query. Candidates compare in the order in which a scan meets them.
struct Candidate {
  Candidate(const Chunk& in, std::uint32_t at)
      : listing(in.archetype->listing),
        position(static_cast<std::uint32_t>(in.rows_before) + at),
        row(at),
        chunk(&in) {}

  friend bool operator<(const Candidate& a, const Candidate& b) {
    return a.listing != b.listing ? a.listing < b.listing : a.position < b.position;
  }

  std::uint64_t listing;
  /// The row's index in its archetype.
  std::uint32_t position;
  std::uint32_t row;
  const Chunk* chunk;
};

/// The few rows among which are all the matches of a query. They are found from the store of a
/// sparse component or a relation, so their cost does not depend on the other rows.
class Candidates {
 public:
  /// The parts of a query that can narrow it down.
  struct Sources {
    const Storage& storage;
    /// The archetypes that match, in order.
    std::span<const Archetype* const> archetypes;
    /// Terms on sparse components and relations.
    std::span<const Term> terms;
    std::span<const TrackedChange> changes;
    std::uint32_t seen;
  };

  /// Returns a bound on the number of candidates, or nothing if a scan may be needed.
  [[nodiscard]] static std::optional<std::size_t> bound(const Sources& sources);

  /// Lists rows among which are those that meet all the terms and filters on changes, unless they
  /// are so many that a scan is cheaper.
  void find(const Sources& sources);
  /// Lists the rows that meet any of the terms, on the same condition. A row may be repeated.
  void find_any(const Sources& sources);
  void forget() {
    rows_.clear();
    found_ = false;
  }

  [[nodiscard]] bool found() const { return found_; }
  /// Whether they are the rows that pass one filter on changes, and not all that have a type.
  [[nodiscard]] bool by_change() const { return by_change_; }
  /// They are in order.
  [[nodiscard]] std::span<const Candidate> rows() const { return rows_; }
  [[nodiscard]] std::span<const Candidate> within(const IterContext& iter) const;

  /// Returns the entity's row, if it is alive in one of the archetypes.
  [[nodiscard]] static std::optional<Candidate> locate(const Sources& sources, Entity entity);

 private:
  void finish();
  void add(const Sources& sources, Entity entity);
  void add_holders(const Sources& sources, const Term& term);
  /// Returns false, and adds nothing, unless some sparse type has at most `most` changes.
  bool add_changed(const Sources& sources, std::size_t most);

  std::vector<Candidate> rows_;
  bool found_ = false;
  bool by_change_ = false;
};

}  // namespace orrery::detail
