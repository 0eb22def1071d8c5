// Finds the rows that meet some terms. Table components decide whole archetypes, which are
// remembered. The other terms decide row by row, and cut a chunk into runs. Every kind of query
// comes through here, so they cannot disagree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/range_visitor.hpp"
#include "storage/storage.hpp"

namespace orrery::detail {

class Matcher {
 public:
  enum class Evaluation {
    batched,  ///< Rows are tested in batches, and runs are as long as they can be.
    per_row,  ///< The visitor may change whether later rows match.
  };

  /// The most rows that are tested in one batch.
  static constexpr std::uint32_t window_rows = 256;

  /// A reader's place in the changes. It is made when first needed.
  using ChangeCursor = std::shared_ptr<std::uint32_t>;

  Matcher(Storage& storage, Terms terms, ChangeCursor& cursor);
  /// For terms with no changed or added.
  Matcher(Storage& storage, Terms terms);

  /// Looks at the archetypes that are new.
  void refresh();

  /// Visits the chunks that may hold matches, in order.
  template <class Visit>
  void each_chunk(Visit visit) const {
    // By index, since a loop inside this one may refresh.
    for (std::size_t i = 0; i < archetypes_.size(); ++i) {  // NOLINT(modernize-loop-convert)
      for (const auto& chunk : archetypes_[i]->chunks()) {
        if (has_changes(*chunk)) visit(*chunk);
      }
    }
  }
  /// If not, every row of those chunks matches.
  [[nodiscard]] bool tests_rows() const { return tests_rows_; }
  /// Visits the runs of matches among the job's rows.
  void each_range(const IterContext& iter, Evaluation evaluation, RangeVisitor visitor) const;
  void each_range(Scratch& scratch, Evaluation evaluation, RangeVisitor visitor) const;

  [[nodiscard]] bool matches(Entity entity, Scratch& scratch) const;
  [[nodiscard]] bool matches(const Chunk& chunk, std::uint32_t row, Scratch& scratch) const;
  [[nodiscard]] std::vector<Entity> list(Scratch& scratch, Evaluation evaluation) const;

  /// Counts all changes so far as seen. Returns whether it follows any, in which case the clock
  /// must advance before the next write.
  bool mark_changes_seen();

 private:
  [[nodiscard]] bool accepts(const Archetype& archetype) const;
  [[nodiscard]] bool has_changes(const Chunk& chunk) const;
  [[nodiscard]] bool store_is_empty(const Type& type) const;
  void filter_rows(const IterContext& window, std::uint8_t* keep) const;
  void filter_by_term(const IterContext& window, std::uint8_t* keep, const Term& term,
                      bool wanted) const;
  void filter_by_change(const IterContext& window, std::uint8_t* keep, TrackedChange change) const;
  void filter_by_value(const IterContext& window, std::uint8_t* keep,
                       const Comparison& comparison) const;

  Storage& storage_;
  Terms terms_;
  std::vector<TrackedChange> tracked_changes_;
  ChangeCursor cursor_;
  /// The terms that an archetype does not decide.
  std::vector<Term> row_all_of_;
  std::vector<Term> row_none_of_;
  bool tests_rows_;
  std::vector<const Archetype*> archetypes_;
  std::size_t archetypes_seen_ = 0;
};

}  // namespace orrery::detail
