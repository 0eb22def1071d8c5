#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/range_visitor.hpp"
#include "query/candidates.hpp"
#include "storage/storage.hpp"

namespace orrery::detail {

/// Finds the rows that meet a set of terms. Terms on table components accept or reject whole
/// archetypes, and the accepted archetypes are cached. The other terms are tested row by row, and
/// cut a chunk into ranges. Every kind of query uses this class, so no two kinds can disagree.
///
/// Where few rows can match, only those are tested: the Candidates that a sparse component or a
/// relation gives, or the rows that a chunk's ChangeTicks point to. The ranges are those of a scan.
class Matcher {
 public:
  enum class Evaluation {
    batched,  ///< Rows are tested in batches, and ranges are as long as they can be.
    per_row,  ///< Rows are tested singly, since the visitor may change whether later ones match.
  };

  /// The most rows that are tested in one batch.
  static constexpr std::uint32_t window_rows = 256;

  /// The change tick up to which a system or query has seen changes. It is created when first
  /// needed.
  using ChangeCursor = std::shared_ptr<std::uint32_t>;

  Matcher(Storage& storage, Terms terms, ChangeCursor& cursor);
  /// This constructor is for terms without `changed` or `added`, which need no cursor.
  Matcher(Storage& storage, Terms terms);

  /// Says that the visitor reads this sparse component of each match, so that a scan can load the
  /// values ahead of it.
  void expect_reads_of(const Type& sparse) { fetched_.push_back(&storage_.sparse(sparse)); }

  /// Tests the archetypes that were created since the last refresh, and caches those that match.
  void refresh();
  /// Looks for candidates, which batched loops use until the next `refresh`. Until then no row may
  /// move, gain a sparse component or a link or, if `by_changes`, become changed.
  void narrow(bool by_changes = true);
  [[nodiscard]] const Candidates& candidates() const { return candidates_; }

  /// Visits the chunks whose archetype matches, in order, except those that a change filter rules
  /// out.
  template <class Visit>
  void each_chunk(Visit visit) const {
    // The loop uses an index because a nested loop may call `refresh`, which grows the vector.
    for (std::size_t i = 0; i < archetypes_.size(); ++i) {  // NOLINT(modernize-loop-convert)
      for (const auto& chunk : archetypes_[i]->chunks()) {
        if (has_changes(*chunk)) visit(*chunk);
      }
    }
  }
  /// Whether any term is tested row by row. If none is, every row of a visited chunk matches.
  [[nodiscard]] bool tests_rows() const { return tests_rows_; }
  [[nodiscard]] bool filters_table_changes() const { return filters_table_changes_; }
  /// Returns false only if a filter on a table component's changes rules out all these rows.
  [[nodiscard]] bool may_have_changes(const Chunk& chunk, std::uint32_t begin,
                                      std::uint32_t end) const;
  /// Visits each range of consecutive matches among the rows of `iter`, testing them in batches.
  void each_range(const IterContext& iter, RangeVisitor visitor) const;
  /// Does the same faster, given those of `candidates()` that are among the rows.
  void each_range(const IterContext& iter, std::span<const Candidate> candidates,
                  RangeVisitor visitor) const;
  void each_range(Scratch& scratch, Evaluation evaluation, RangeVisitor visitor) const;

  /// Sets a flag for each of at most `window_rows` rows, which says whether it matches.
  void test_rows(const IterContext& window, std::uint8_t* keep) const {
    filter_by_terms(window, keep);
    filter_by_predicates(window, keep);
  }
  /// Whether an index, a sparse component or a relation leaves at most that many entities to test.
  [[nodiscard]] bool has_few_candidates(std::size_t most) const;
  [[nodiscard]] std::span<const Archetype* const> archetypes() const { return archetypes_; }

  [[nodiscard]] bool matches(Entity entity, Scratch& scratch) const;
  [[nodiscard]] bool matches(const Chunk& chunk, std::uint32_t row, Scratch& scratch) const;
  [[nodiscard]] std::vector<Entity> list(Scratch& scratch, Evaluation evaluation) const;

  /// Marks all changes so far as seen. Returns whether the matcher has change filters, in which
  /// case the clock must advance before the next write.
  bool mark_changes_seen();

 private:
  [[nodiscard]] bool accepts(const Archetype& archetype) const;
  [[nodiscard]] bool has_changes(const Chunk& chunk) const;
  [[nodiscard]] bool store_is_empty(const Type& type) const;
  /// The slots whose entities may meet a term on a sparse component or a relation.
  [[nodiscard]] const SlotBitset& slots_of(const Term& term) const;
  /// Whether every entity in those slots does.
  [[nodiscard]] bool is_told_by_slot(const Term& term) const;
  void prefetch_values(const IterContext& window, const std::uint8_t* keep) const;
  [[nodiscard]] Candidates::Sources sources() const;
  /// Whether the candidates have met every term by being found.
  [[nodiscard]] bool all_match(const Candidates& candidates) const;
  /// Each returns a row from `row` on before which none matches, or the end of `iter`.
  [[nodiscard]] std::uint32_t skip_unchanged(const IterContext& iter, std::uint32_t row) const;
  [[nodiscard]] std::uint32_t skip_non_holders(const IterContext& iter, std::uint32_t row) const;
  /// Returns a row after `row` from which none before `end` has the changes that are asked for.
  [[nodiscard]] std::uint32_t end_of_changes(const IterContext& iter, std::uint32_t row,
                                             std::uint32_t end) const;

  void each_range(Scratch& scratch, const Candidates& candidates, RangeVisitor visitor) const;
  void each_range_among(const IterContext& iter, std::span<const Candidate> candidates,
                        bool all_match, RangeVisitor visitor) const;
  void scan_by_row(const IterContext& iter, RangeVisitor visitor) const;
  void each_row_among(Scratch& scratch, std::span<const Candidate> candidates,
                      RangeVisitor visitor) const;

  [[nodiscard]] bool row_matches(const IterContext& one) const;
  /// Sets `keep` for the rows that meet every term but the predicates, and clears it for the rest.
  void filter_by_terms(const IterContext& window, std::uint8_t* keep,
                       bool with_none_of = true) const;
  void filter_by_predicates(const IterContext& window, std::uint8_t* keep) const;
  void filter_by_term(const IterContext& window, std::uint8_t* keep, const Term& term,
                      bool wanted) const;
  void filter_by_change(const IterContext& window, std::uint8_t* keep, TrackedChange change) const;
  void filter_by_value(const IterContext& window, std::uint8_t* keep,
                       const Comparison& comparison) const;

  Storage& storage_;
  Terms terms_;
  std::vector<TrackedChange> tracked_changes_;
  ChangeCursor cursor_;
  /// The terms on sparse components and relations, which are tested row by row.
  std::vector<Term> row_all_of_;
  std::vector<Term> row_none_of_;
  bool tests_rows_;
  /// Whether rows are tested only for one sparse component or relation, and for changes.
  bool has_one_row_term_;
  bool filters_table_changes_;
  Candidates candidates_;
  /// The rows that `row_none_of_` rules out, if they are few.
  Candidates excluded_;
  std::vector<const SparseStore*> fetched_;
  std::vector<const Archetype*> archetypes_;
  std::size_t archetypes_seen_ = 0;
  std::uint64_t last_listing_seen_ = 0;
};

}  // namespace orrery::detail
