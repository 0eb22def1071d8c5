// Finds the rows that meet some terms. Table components decide whole archetypes, which are
// remembered. The other terms decide row by row, and cut a chunk into runs. Every kind of query
// comes through here, so they cannot disagree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "orrery/detail/run_visitor.hpp"
#include "storage/storage.hpp"

namespace orrery::detail {

class Matcher {
 public:
  enum class Pace {
    ahead,       ///< Rows are tested in batches, and runs are as long as they can be.
    row_by_row,  ///< The visitor may change whether later rows match.
  };

  /// The most rows that are tested in one batch.
  static constexpr std::uint32_t window_rows = 256;

  /// A reader's place in the changes. It is made when first needed.
  using Cursor = std::shared_ptr<std::uint32_t>;

  Matcher(Storage& storage, Terms terms, Cursor& cursor);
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
        if (has_news(*chunk)) visit(*chunk);
      }
    }
  }
  /// If not, every row of those chunks matches.
  [[nodiscard]] bool tests_rows() const { return tests_rows_; }
  /// Visits the runs of matches among the job's rows.
  void each_run(const Job& job, Pace pace, RunVisitor visitor) const;
  void each_run(Scratch& scratch, Pace pace, RunVisitor visitor) const;

  [[nodiscard]] bool matches(Entity entity, Scratch& scratch) const;
  [[nodiscard]] bool matches(const Chunk& chunk, std::uint32_t row, Scratch& scratch) const;
  [[nodiscard]] std::vector<Entity> list(Scratch& scratch, Pace pace) const;

  /// Counts all changes so far as seen. Returns whether it follows any, in which case the clock
  /// must advance before the next write.
  bool catch_up();

 private:
  [[nodiscard]] bool accepts(const Archetype& archetype) const;
  [[nodiscard]] bool has_news(const Chunk& chunk) const;
  [[nodiscard]] bool nobody_has(const Type& type) const;
  void sieve(const Job& window, std::uint8_t* keep) const;
  void sieve_by_term(const Job& window, std::uint8_t* keep, const Term& term, bool wanted) const;
  void sieve_by_track(const Job& window, std::uint8_t* keep, Track track) const;
  void sieve_by_value(const Job& window, std::uint8_t* keep, const Comparison& comparison) const;

  Storage& storage_;
  Terms terms_;
  std::vector<Track> tracks_;
  Cursor cursor_;
  /// The terms that an archetype does not decide.
  std::vector<Term> row_needs_;
  std::vector<Term> row_lacks_;
  bool tests_rows_;
  std::vector<const Archetype*> archetypes_;
  std::size_t archetypes_seen_ = 0;
};

}  // namespace orrery::detail
