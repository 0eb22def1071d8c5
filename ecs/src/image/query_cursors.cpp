#include "image/query_cursors.hpp"

#include <algorithm>
#include <iterator>

#include "orrery/query.hpp"
#include "schema/kinds.hpp"

namespace orrery::detail {
namespace {

using QueryEntry = QueryCursorRestorer::Entry;
using QueryFilter = QueryCursorRestorer::Filter;
using FilterRole = QueryFilter::Role;

std::vector<QueryFilter> filters_of(const QueryState& query) {
  const Terms terms = loop_signature(query).terms;
  if (terms.changed.empty() && terms.added.empty()) return {};
  std::vector<QueryFilter> filters(terms.predicates.size(), {FilterRole::where, ""});
  const auto add = [&](FilterRole role, const Type* type) {
    filters.push_back({role, type->name()});
  };
  for (const Type* type : terms.changed) add(FilterRole::changed, type);
  for (const Type* type : terms.added) add(FilterRole::added, type);
  for (const Term& term : terms.selector.all_of) add(FilterRole::with, term.type);
  for (const Term& term : terms.selector.none_of) add(FilterRole::without, term.type);
  if (terms.exactly) {
    for (const Type* type : *terms.exactly) add(FilterRole::exactly, type);
  }
  std::ranges::sort(filters);
  return filters;
}

std::vector<QueryEntry> kept_queries_of(const WorldCore& core) {
  std::vector<QueryEntry> entries;
  for (const auto& [name, kept] : core.kept_queries) {
    const std::shared_ptr<QueryState> query = kept.lock();
    entries.push_back(query ? QueryEntry{name, filters_of(*query), changes_seen(*query), query}
                            : QueryEntry{name, {}});
  }
  return entries;
}

std::vector<QueryFilter> read_filters(ImageReader& in, const Migration& migration) {
  std::vector<QueryFilter> filters(in.count(1));
  for (QueryFilter& filter : filters) {
    filter.role = in.get<FilterRole>();
    if (filter.role == FilterRole::where) continue;
    if (const Type* const type = migration.mapping(in).target) filter.type = type->name();
  }
  std::ranges::sort(filters);
  return filters;
}

/// Moves the entries that pass the test out of `entries`.
template <class Test>
std::vector<QueryEntry> take_entries(std::vector<QueryEntry>& entries, Test test) {
  std::vector<QueryEntry> taken;
  std::ranges::copy_if(entries, std::back_inserter(taken), test);
  std::erase_if(entries, test);
  return taken;
}

}  // namespace

void save_query_cursors(const WorldCore& core, ImageWriter& out) {
  out.count(core.kept_queries.size());
  for (const QueryEntry& entry : kept_queries_of(core)) {
    out.text(entry.name);
    out.put(entry.seen);
    out.count(entry.filters.size());
    for (const QueryFilter& filter : entry.filters) {
      out.put(filter.role);
      if (filter.role != FilterRole::where) out.type(*core.registry.find(filter.type));
    }
  }
}

QueryCursorRestorer::QueryCursorRestorer(AppState& state, ImageReader& in,
                                         const Migration& migration,
                                         const std::map<std::string, std::string>& versions)
    : core_(state.core), has_filters_(in.format() != host::Format::v1) {
  std::vector<Entry> stored(in.count(8));
  for (Entry& entry : stored) {
    entry.name = in.text();
    entry.seen = in.get<std::uint32_t>();
    if (has_filters_) entry.filters = read_filters(in, migration);
  }
  std::vector<Entry> made = kept_queries_of(core_);
  for (const PluginState& plugin : state.plugins) {
    const auto last = versions.find(plugin.name);
    if (last == versions.end()) continue;
    const auto owned = [&](const Entry& entry) {
      return entry.name.starts_with(plugin.name + '.');
    };
    Unmatched queries{plugin.name, take_entries(stored, owned), take_entries(made, owned)};
    if (keeps_order(queries, plugin.new_build, last->second != plugin.version)) {
      for (const Entry& entry : queries.stored) {
        const auto same = core_.kept_queries.find(entry.name);
        if (same == core_.kept_queries.end() || entry.seen == 0) continue;
        if (const auto query = same->second.lock()) set_changes_seen(*query, entry.seen);
      }
      continue;
    }
    std::erase_if(queries.made, [](const Entry& entry) { return entry.filters.empty(); });
    // This makes the world track the changes that the query asks for.
    for (const Entry& entry : queries.made) set_changes_seen(*entry.query, 0);
    unmatched_.push_back(std::move(queries));
  }
}

bool QueryCursorRestorer::keeps_order(const Unmatched& queries, bool new_build,
                                      bool new_version) const {
  if (core_.format_1) return true;
  // Every plugin is built again for a new release, so in format 1 that alone is no sign of change.
  if (!has_filters_) {
    return !new_build || (!new_version && queries.stored.size() == queries.made.size());
  }
  const auto alike = [](const Entry& stored, const Entry& made) {
    return stored.seen == 0 || stored.filters == made.filters;
  };
  return !new_build && !new_version && std::ranges::equal(queries.stored, queries.made, alike);
}

std::vector<std::string> QueryCursorRestorer::finish(std::span<const TrackedChange> tracked) {
  for (Unmatched& queries : unmatched_) {
    if (has_filters_) {
      match_by_filters(queries, Filter::Role::where);
      // A query whose other filters were edited is still known by its change filters.
      match_by_filters(queries, Filter::Role::added);
    } else {
      match_by_tracking(queries, tracked);
    }
  }
  return std::move(notes_);
}

void QueryCursorRestorer::match_by_filters(Unmatched& queries, Filter::Role last_role) {
  const auto key_of = [&](const Entry& entry) {
    std::vector<Filter> key = entry.filters;
    std::erase_if(key, [&](const Filter& filter) { return filter.role > last_role; });
    return key;
  };
  std::map<std::vector<Filter>, Unmatched> groups;
  for (const Entry& entry : queries.stored) groups[key_of(entry)].stored.push_back(entry);
  for (const Entry& entry : queries.made) groups[key_of(entry)].made.push_back(entry);
  for (const Entry& entry : queries.made) {
    const Unmatched& alike = groups[key_of(entry)];
    const bool is_first = alike.made[0].query == entry.query;
    if (is_first && !alike.stored.empty()) share(queries.plugin, alike.stored, alike.made);
  }
  const auto matched = [&](const Entry& entry) {
    const Unmatched& alike = groups[key_of(entry)];
    return !alike.stored.empty() && !alike.made.empty();
  };
  std::erase_if(queries.stored, matched);
  std::erase_if(queries.made, matched);
}

// A query that asks for changes that the stored world did not track cannot have run in it.
void QueryCursorRestorer::match_by_tracking(Unmatched& queries,
                                            std::span<const TrackedChange> tracked) {
  const auto was_tracked = [&](const Filter& filter) {
    if (filter.role > Filter::Role::added) return true;
    const TrackedChange change{core_.registry.find(filter.type),
                               filter.role == Filter::Role::added ? TrackedChange::Kind::additions
                                                                  : TrackedChange::Kind::changes};
    return !is_table(*change.type) || std::ranges::count(tracked, change) != 0;
  };
  std::erase_if(queries.made, [&](const Entry& entry) {
    return !std::ranges::all_of(entry.filters, was_tracked);
  });
  std::erase_if(queries.stored, [](const Entry& entry) { return entry.seen == 0; });
  if (!queries.stored.empty() && !queries.made.empty()) {
    share(queries.plugin, queries.stored, queries.made);
  }
}

// Queries that cannot be told apart all go back to the oldest cursor that any of them may have had.
void QueryCursorRestorer::share(const std::string& plugin, std::span<const Entry> stored,
                                std::span<const Entry> made) {
  const auto [oldest, newest] = std::ranges::minmax_element(stored, {}, &Entry::seen);
  const std::uint32_t seen = made.size() > stored.size() ? 0 : oldest->seen;
  for (const Entry& entry : made) set_changes_seen(*entry.query, seen);
  if (seen == newest->seen) return;
  notes_.push_back(plugin + ": its queries for changes of " + made[0].filters[0].type +
                   " cannot be told apart, so one may see a change again");
}

}  // namespace orrery::detail
