#include "views/capture_existing.hpp"

#include <orrery/world.hpp>

#include "views/copied_rows.hpp"

namespace orrery::server {
namespace {

bool has_existing(const Topic& topic) {
  return topic.on == Trigger::On::spawned || topic.on == Trigger::On::added;
}

/// Whether the topic's rows are whole chunks.
bool is_of_tables(const Topic& topic) {
  return topic.type == nullptr || topic.type->kind() == Kind::component;
}

/// The topic's type, if it has one, with the fields that the stream wants.
std::vector<ComponentFields> projection_of(const Topic& topic, const ObserveFilter& filter) {
  if (topic.type == nullptr) return {};
  return {filter.wants_values(topic) ? all_fields_of(*topic.type) : ComponentFields{topic.type}};
}

/// One copy serves all the topics of tables, so that no id is copied twice.
std::shared_ptr<const TableCopy> copy_tables(const ReadContext& context,
                                             const ObserveFilter& filter) {
  std::vector<ComponentFields> projection;
  for (const Topic& topic : filter.topics) {
    if (!has_existing(topic) || !is_of_tables(topic)) continue;
    std::ranges::move(projection_of(topic, filter), std::back_inserter(projection));
  }
  Matches matches = find_matches(context.state, host::CompiledQuery(context.state.world(), {}));
  if (!filter.topics.contains({Trigger::On::spawned})) {
    std::erase_if(matches.chunks, [&](const Matches::InChunk& in) {
      return std::ranges::none_of(
          projection, [&](const ComponentFields& named) { return in.chunk.has(*named.type); });
    });
  }
  return context.copy(matches, std::move(projection));
}

void add_pieces(const std::shared_ptr<const TableCopy>& copy, const Topic& topic,
                const ObserveFilter& filter, ExistingCopy& existing) {
  const auto projection =
      std::make_shared<const std::vector<ComponentFields>>(projection_of(topic, filter));
  std::vector<RowRun> runs = copy->all_rows();
  std::erase_if(runs, [&](RowRun run) {
    return topic.type != nullptr && copy->segments()[run.segment].find(*topic.type) == nullptr;
  });
  for (std::vector<RowRun>& piece : cut_into_pieces(*copy, runs, *projection)) {
    existing.changes.emplace_back([copy, topic, projection, piece = std::move(piece)] {
      return ChangeRun{.topic = topic, .rows = make_table(*copy, piece, *projection).rows};
    });
  }
}

}  // namespace

std::optional<ExistingCopy> capture_existing(const ReadContext& context,
                                             const ObserveFilter& filter) {
  const std::shared_ptr<const TableCopy> tables = copy_tables(context, filter);
  if (!tables) return std::nullopt;
  ExistingCopy existing{.bytes = tables->bytes()};
  for (const Topic& topic : filter.topics) {
    if (!has_existing(topic)) continue;
    if (is_of_tables(topic)) {
      add_pieces(tables, topic, filter, existing);
      continue;
    }
    Rows rows = capture_records({context.state.world(), context.budget},
                                projection_of(topic, filter)[0], filter.target, existing.leases);
    existing.bytes += rows.memory_bytes();
    existing.changes.emplace_back([topic, rows = std::move(rows)]() mutable {
      return ChangeRun{.topic = topic, .rows = std::move(rows)};
    });
  }
  return existing;
}

}  // namespace orrery::server
