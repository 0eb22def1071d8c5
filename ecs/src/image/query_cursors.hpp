#pragma once

#include <compare>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "image/migration.hpp"
#include "image/writer.hpp"

namespace orrery::detail {

/// Writes the change cursor of each query that a build function made, with the query's filters.
void save_query_cursors(const WorldCore& core, ImageWriter& out);

/// Gives each query that a build function made its stored change cursor. A query has no name, so
/// under the same code it is known by its place in the order of making, and otherwise by its
/// filters.
class QueryCursorRestorer {
 public:
  /// One filter of a query. A predicate has no type.
  struct Filter {
    enum class Role : std::uint8_t { changed, added, with, without, exactly, where };

    Role role;
    std::string type;

    friend auto operator<=>(const Filter&, const Filter&) = default;
  };
  /// A query of the image, or one of the app.
  struct Entry {
    /// The plugin's name, a dot, and the query's place among that plugin's.
    std::string name;
    /// Sorted. Empty unless the query has a change filter.
    std::vector<Filter> filters;
    std::uint32_t seen = 0;
    std::shared_ptr<QueryState> query{};
  };

  /// Reads the image's section. It must come before the entities, whose change ticks are kept only
  /// for the types that are tracked by then. `versions` are those that last ran the world.
  QueryCursorRestorer(AppState& state, ImageReader& in, const Migration& migration,
                      const std::map<std::string, std::string>& versions);

  /// `tracked` is what the image's archetypes tracked. Returns notes on the queries that may see a
  /// change twice.
  std::vector<std::string> finish(std::span<const TrackedChange> tracked);

 private:
  /// The queries of one plugin that have no cursor yet, and the cursors that have no query.
  struct Unmatched {
    std::string plugin;
    std::vector<Entry> stored;
    std::vector<Entry> made;
  };

  [[nodiscard]] bool keeps_order(const Unmatched& queries, bool new_build, bool new_version) const;
  void match_by_filters(Unmatched& queries, Filter::Role last_role);
  void match_by_tracking(Unmatched& queries, std::span<const TrackedChange> tracked);
  void share(const std::string& plugin, std::span<const Entry> stored, std::span<const Entry> made);

  WorldCore& core_;
  /// Format 1 stored no filters.
  bool has_filters_;
  std::vector<Unmatched> unmatched_;
  std::vector<std::string> notes_;
};

}  // namespace orrery::detail
