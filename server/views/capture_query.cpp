#include "views/capture_query.hpp"

#include <orrery/world.hpp>

#include "views/copied_rows.hpp"

namespace orrery::server {
namespace {

using CopyPtr = std::shared_ptr<const TableCopy>;
using ReadPtr = std::shared_ptr<const QueryRead>;

/// Reads the entities one by one.
Deferred<QueryAnswer> query_directly(const ReadContext& context, const QueryRead& read) {
  const World& world = context.state.world();
  const auto copy = std::make_shared<QueryCopy>(
      capture_entities({world, context.budget}, world.select(read.selector), read));
  capture_relations({world, context.budget}, read, *copy);
  const auto make = [copy] {
    QueryAnswer answer{copy->matched};
    for (auto* tables : {&copy->tables, &copy->relations}) {
      for (QueryCopy::Table& table : *tables) {
        answer.pieces.push_back(
            {[copy, &table] { return std::move(table); }, tables == &copy->relations});
      }
    }
    return answer;
  };
  return {copy->memory_bytes(), make};
}

QueryAnswer answer_from(const CopyPtr& copy, const ReadPtr& read, std::span<const RowRun> runs,
                        std::uint64_t matched) {
  QueryAnswer answer{matched};
  std::vector<RowRun> sources;
  for (TablePlan& planned : plan_tables(*copy, runs, read->projection)) {
    const auto plan = std::make_shared<const TablePlan>(std::move(planned));
    if (!read->relations.empty()) std::ranges::copy(plan->runs, std::back_inserter(sources));
    for (std::vector<RowRun>& piece : cut_into_pieces(*copy, plan->runs, plan->components)) {
      const auto make = [copy, plan, piece = std::move(piece)] {
        return make_table(*copy, piece, plan->components);
      };
      answer.pieces.push_back({.make = make, .continues = true});
    }
    answer.pieces.back().continues = false;
  }
  for (const ComponentFields& relation : read->relations) {
    auto pieces = cut_into_pieces(*copy, sources, {&relation, 1});
    for (std::vector<RowRun>& piece : pieces) {
      const bool continues = &piece != &pieces.back();
      const auto make = [copy, read, &relation, piece = std::move(piece)] {
        return make_links(*copy, piece, relation);
      };
      answer.pieces.push_back({.make = make, .of_relation = true, .continues = continues});
    }
  }
  return answer;
}

/// Named entities come in the order of their ids.
QueryAnswer answer_for_named(const CopyPtr& copy, const ReadPtr& read, std::vector<Entity> named) {
  std::ranges::sort(named);
  named.erase(std::unique(named.begin(), named.end()), named.end());
  const RowFinder finder(*copy);
  std::vector<RowRun> runs;
  std::uint64_t matched = 0;
  for (const Entity entity : named) {
    const std::optional<RowRun> row = finder.find(entity);
    if (row && (++matched <= read->limit || read->limit == 0)) append_row(runs, *row);
  }
  return answer_from(copy, read, runs, matched);
}

}  // namespace

std::optional<Deferred<QueryAnswer>> capture_query(const ReadContext& context,
                                                   const ReadPtr& read) {
  const World& world = context.state.world();
  const auto& [all_of, none_of, where, named] = read->selector;
  std::vector<ComponentFields> projection = types_read_by(*read);
  if (!can_copy_tables(projection) || (named && !is_worth_a_scan(world, named->size()))) {
    return query_directly(context, *read);
  }
  const host::CompiledQuery query(world, {all_of, none_of, where});
  if (!named && query.has_few_candidates()) return query_directly(context, *read);

  const Matches matches = named ? find_matches_among(context.state, query, *named)
                                : find_matches(context.state, query, read->limit);
  const CopyPtr copy = context.copy(matches, std::move(projection));
  if (!copy) return std::nullopt;
  const auto make = [copy, read, matched = matches.total] {
    const auto& ids = read->selector.entities;
    return ids ? answer_for_named(copy, read, *ids)
               : answer_from(copy, read, copy->all_rows(), matched);
  };
  return {{copy->bytes() + (named ? std::span(*named).size_bytes() : 0), make}};
}

}  // namespace orrery::server
