#include <algorithm>

#include "orrery/query.hpp"
#include "query/matcher.hpp"
#include "schema/errors.hpp"
#include "storage/ordered_index.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {
namespace {

bool writes_row(const Access& access) {
  return access.writes && access.scope == Access::Scope::row;
}

void require_writable_in_place(const WorldCore& core, const Type& type) {
  if (core.mutations.in_observer()) {
    throw failed_precondition("an observer's changes are queued, so its loop cannot write " +
                              type.name() + " in place; take it as const, and use set");
  }
  if (const OrderedIndex* const index = core.storage.indexes.find_unique(type)) {
    throw failed_precondition(index->field().full_name() + " is unique, so a loop cannot write " +
                              type.name() + " in place; take it as const, and use set");
  }
}

/// Visits the rows one at a time, so that the undo log and the indexes follow what is written in
/// place.
void visit_followed_rows(WorldCore& core, std::span<const Type* const> written, IterContext rows,
                         RangeVisitor visitor) {
  for (const std::uint32_t end = rows.end; rows.begin < end; ++rows.begin) {
    rows.end = rows.begin + 1;
    const Entity entity = rows.chunk->entities()[rows.begin];
    const auto refresh = [&] {
      for (const Type* type : written) core.storage.indexes.refresh(entity, *type);
    };
    for (const Type* type : written) {
      if (core.undo_log.recording && entity_has(core.storage, *type, entity)) {
        core.undo_log.save(entity, *type);
      }
    }
    try {
      visitor(rows);
    } catch (...) {
      refresh();
      throw;
    }
    refresh();
  }
}

}  // namespace

/// The state that the copies of a Query share: its filters, its matchers and its change cursor.
class QueryState {
 public:
  explicit QueryState(World& world) : core_(WorldCore::of(world)), filters_(world) {}

  [[nodiscard]] const Signature& filters() const { return filters_; }
  Signature& edit() {
    matchers_.clear();
    cursor_.reset();
    return filters_;
  }

  /// Calls `body(matcher)` with structural changes deferred. `terms` combines the query's filters
  /// with the terms of the loop's parameters.
  template <class Body>
  void loop(const Terms& terms, Body body) {
    if (!terms.changed.empty() || !terms.added.empty()) {
      core_.transactions.require_closed("use a filter on changes");
    }
    core_.mutations.loop([&] {
      // The pointer is copied because the body may edit the query, which drops its matchers.
      const std::shared_ptr<Matcher> matcher = matcher_for(terms);
      matcher->refresh();
      body(*matcher);
    });
  }
  /// Acts as `loop`, and then marks the changes as seen, even if the body throws.
  template <class Body>
  void read(const Terms& terms, Body body) {
    loop(terms, [&](Matcher& matcher) {
      try {
        body(matcher);
      } catch (...) {
        mark_changes_seen(matcher);
        throw;
      }
      mark_changes_seen(matcher);
    });
  }

  [[nodiscard]] WorldCore& core() const { return core_; }

  [[nodiscard]] std::uint32_t seen() const { return cursor_ ? *cursor_ : 0; }
  void set_seen(std::uint32_t seen) {
    matcher_for(filters_.terms);
    if (cursor_) *cursor_ = seen;
  }
  /// Chooses the evaluation for counting and listing. These run no loop body, so only a predicate
  /// could change the world.
  [[nodiscard]] Matcher::Evaluation evaluation() const {
    return filters_.terms.predicates.empty() ? Matcher::Evaluation::batched
                                             : Matcher::Evaluation::per_row;
  }

 private:
  std::shared_ptr<Matcher> matcher_for(const Terms& terms) {
    for (const auto& [needs, matcher] : matchers_) {
      if (needs == terms.selector.all_of) return matcher;
    }
    auto matcher = std::make_shared<Matcher>(core_.storage, terms, cursor_);
    matchers_.emplace_back(terms.selector.all_of, matcher);
    return matcher;
  }
  void mark_changes_seen(Matcher& matcher) {
    if (!matcher.mark_changes_seen()) return;
    if (core_.undo_log.steps().empty()) return core_.storage.advance_clock();
    // An observer runs in a commit, whose undo log holds change ticks that a rebase would miss.
    core_.storage.clock.skip_to(core_.storage.clock.now() + 1);
  }

  WorldCore& core_;
  Signature filters_;
  Matcher::ChangeCursor cursor_;
  /// One matcher for each set of required components, since loops over one query can take different
  /// parameters.
  std::vector<std::pair<std::vector<Term>, std::shared_ptr<Matcher>>> matchers_;
};

std::shared_ptr<QueryState> make_query(World& world) {
  auto query = std::make_shared<QueryState>(world);
  WorldCore& core = WorldCore::of(world);
  if (!core.registry.plugin.empty()) {
    const std::string& plugin = core.registry.plugin;
    core.kept_queries.emplace(plugin + '.' + std::to_string(core.kept_query_counts[plugin]++),
                              query);
  }
  return query;
}

std::uint32_t changes_seen(const QueryState& query) { return query.seen(); }

void set_changes_seen(QueryState& query, std::uint32_t seen) { query.set_seen(seen); }

Signature& edit_query(QueryState& query) { return query.edit(); }

Signature loop_signature(const QueryState& query) { return query.filters(); }

void run_loop(QueryState& query, const Signature& signature, RangeVisitor visitor) {
  WorldCore& core = query.core();
  std::vector<const Type*> followed;
  for (const Access& access : signature.accesses) {
    if (access.writes && is_resource(*access.type)) borrow_resource(core, *access.type);
    if (!writes_row(access)) continue;
    require_writable_in_place(core, *access.type);
    if (core.undo_log.recording || core.storage.indexes.covers(*access.type)) {
      followed.push_back(access.type);
    }
  }
  query.read(signature.terms, [&](const Matcher& matcher) {
    matcher.each_range(core.scratch, Matcher::Evaluation::per_row, [&](const IterContext& rows) {
      followed.empty() ? visitor(rows) : visit_followed_rows(core, followed, rows, visitor);
    });
  });
}

std::size_t count_matches(QueryState& query) {
  std::size_t rows = 0;
  query.loop(query.filters().terms, [&](Matcher& matcher) {
    if (query.evaluation() == Matcher::Evaluation::batched) matcher.narrow();
    matcher.each_range(query.core().scratch, query.evaluation(),
                       [&](const IterContext& range) { rows += range.end - range.begin; });
  });
  return rows;
}

std::vector<Entity> list_matches(QueryState& query) {
  std::vector<Entity> entities;
  query.read(query.filters().terms, [&](const Matcher& matcher) {
    entities = matcher.list(query.core().scratch, query.evaluation());
  });
  return entities;
}

}  // namespace orrery::detail
