#include <algorithm>

#include "orrery/query.hpp"
#include "query/matcher.hpp"
#include "schema/refusals.hpp"
#include "world/core.hpp"

namespace orrery::detail {

class QueryState {
 public:
  explicit QueryState(World& world) : core_(Core::of(world)), filters_(world) {}

  [[nodiscard]] const Signature& filters() const { return filters_; }
  Signature& edit() {
    matchers_.clear();
    cursor_.reset();
    return filters_;
  }

  /// Calls `body(matcher)` as a loop. `terms` are the filters', and those of a loop's parameters.
  template <class Body>
  void loop(const Terms& terms, Body body) {
    core_.gate.loop([&] {
      // A copy, since the body may edit the query.
      const std::shared_ptr<Matcher> matcher = matcher_for(terms);
      matcher->refresh();
      body(*matcher);
    });
  }
  /// The same, for one that counts as having seen the changes, even if it throws.
  template <class Body>
  void read(const Terms& terms, Body body) {
    loop(terms, [&](Matcher& matcher) {
      try {
        body(matcher);
      } catch (...) {
        catch_up(matcher);
        throw;
      }
      catch_up(matcher);
    });
  }

  [[nodiscard]] Core& core() const { return core_; }

  [[nodiscard]] std::uint32_t seen() const { return cursor_ ? *cursor_ : 0; }
  void set_seen(std::uint32_t seen) {
    matcher_for(filters_.terms);
    if (cursor_) *cursor_ = seen;
  }
  /// With no loop's body, only a predicate could change the world.
  [[nodiscard]] Matcher::Pace pace() const {
    return filters_.terms.predicates.empty() ? Matcher::Pace::ahead : Matcher::Pace::row_by_row;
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
  void catch_up(Matcher& matcher) {
    if (matcher.catch_up()) core_.storage.advance_clock();
  }

  Core& core_;
  Signature filters_;
  Matcher::Cursor cursor_;
  /// Loops with different parameters need different components.
  std::vector<std::pair<std::vector<Term>, std::shared_ptr<Matcher>>> matchers_;
};

std::shared_ptr<QueryState> make_query(World& world) {
  auto query = std::make_shared<QueryState>(world);
  Core& core = Core::of(world);
  if (!core.registry.plugin.empty()) {
    const std::string prefix = core.registry.plugin + '.';
    const auto earlier = std::ranges::count_if(
        core.kept_queries, [&](const auto& kept) { return kept.first.starts_with(prefix); });
    core.kept_queries.emplace(prefix + std::to_string(earlier), query);
  }
  return query;
}

std::uint32_t changes_seen(const QueryState& query) { return query.seen(); }

void set_changes_seen(QueryState& query, std::uint32_t seen) { query.set_seen(seen); }

Signature& edit_query(QueryState& query) { return query.edit(); }

Signature loop_signature(const QueryState& query) { return query.filters(); }

void run_loop(QueryState& query, const Signature& signature, RunVisitor visitor) {
  for (const Access& access : signature.accesses) {
    if (!access.writes || access.reach != Access::Reach::row || !query.core().gate.observing()) {
      continue;
    }
    throw untimely("an observer's changes are queued, so its loop cannot write " +
                   access.type->name() + " in place; take it as const, and use set");
  }
  query.read(signature.terms, [&](const Matcher& matcher) {
    matcher.each_run(query.core().scratch, Matcher::Pace::row_by_row, visitor);
  });
}

std::size_t count_matches(QueryState& query) {
  std::size_t rows = 0;
  query.loop(query.filters().terms, [&](const Matcher& matcher) {
    matcher.each_run(query.core().scratch, query.pace(),
                     [&](const Job& run) { rows += run.end - run.begin; });
  });
  return rows;
}

std::vector<Entity> list_matches(QueryState& query) {
  std::vector<Entity> entities;
  query.read(query.filters().terms, [&](const Matcher& matcher) {
    entities = matcher.list(query.core().scratch, query.pace());
  });
  return entities;
}

}  // namespace orrery::detail
