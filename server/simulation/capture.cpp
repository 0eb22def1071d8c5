#include "simulation/capture.hpp"

#include <fmt/core.h>

#include <orrery/host/compiled_query.hpp>
#include <orrery/world.hpp>

#include "call/call.hpp"
#include "simulation/apply.hpp"

namespace orrery::server {
namespace {

/// Adds up a Get as it is copied, to stop as soon as it cannot fit a response.
class GetSize {
 public:
  void add_entity() { add(11, sizeof(GetCopy::Whole)); }

  Value add(Value value) {
    std::size_t wire_bytes = value.type().name().size() + 4;
    for (std::size_t i = 0; i < value.type().fields().size(); ++i) {
      wire_bytes += 4 + text_bytes(value.get(i));
    }
    add(wire_bytes, memory_bytes(value));
    return value;
  }

  [[nodiscard]] std::size_t memory() const { return memory_; }

 private:
  void add(std::size_t wire_bytes, std::size_t memory) {
    memory_ += memory;
    least_wire_bytes_ += wire_bytes;
    if (least_wire_bytes_ <= max_response_bytes) return;
    throw Refusal(Code::resource_exhausted,
                  fmt::format("the response would be over {} bytes; get fewer entities, or use "
                              "Query",
                              max_response_bytes));
  }

  std::size_t least_wire_bytes_ = 0;
  std::size_t memory_ = 0;
};

/// Fills the columns that `rows.fields` names. What can be known of their size is paid first.
void gather_columns(const FieldReader& reader, Rows& rows, Budget& budget,
                    std::vector<Lease>& leases) {
  std::size_t row_bytes = sizeof(Entity);
  for (const FieldRef& field : rows.fields) row_bytes += fixed_bytes(field.field().type());
  leases.push_back(budget.take(rows.count * row_bytes));
  rows.columns.reserve(rows.fields.size());
  for (const FieldRef& field : rows.fields) {
    const std::size_t bytes =
        text_bytes(rows.columns.emplace_back(reader.gather(rows.entities, field)));
    if (bytes > 0) leases.push_back(budget.take(bytes));
  }
}

/// Parts each table into those that have the component and those that lack it.
std::vector<QueryCopy::Table> split_tables(const FieldReader& reader,
                                           std::vector<QueryCopy::Table> tables,
                                           const QueryRead::Part& part, bool all_have_it) {
  std::vector<QueryCopy::Table> result;
  for (QueryCopy::Table& table : tables) {
    std::vector<Entity> lacking;
    if (!all_have_it) {
      std::erase_if(table.rows.entities, [&](Entity entity) {
        const bool lacks = !reader.has(entity, *part.type);
        if (lacks) lacking.push_back(entity);
        return lacks;
      });
    }
    if (!lacking.empty()) {
      result.push_back({table.components, rows_of(std::move(lacking))});
      result.back().rows.fields = table.rows.fields;
    }
    table.rows.count = table.rows.entities.size();
    if (table.rows.count == 0) continue;
    table.components.push_back(part.type);
    table.rows.fields.reserve(table.rows.fields.size() + part.fields.size());
    for (const std::size_t field : part.fields) table.rows.fields.push_back({part.type, field});
    result.push_back(std::move(table));
  }
  return result;
}

Rows existing_relations(const World& world, const Type& type, Entity only_target,
                        std::vector<FieldRef> fields) {
  Rows rows{.fields = std::move(fields)};
  if (only_target) {
    if (world.alive(only_target)) rows.entities = world.sources(only_target, type);
    rows.targets.assign(rows.entities.size(), only_target);
  } else {
    for (const Entity source : world.select({.all_of = {{&type}}})) {
      for (const Entity target : world.targets(source, type)) {
        rows.entities.push_back(source);
        rows.targets.push_back(target);
      }
    }
  }
  rows.count = rows.entities.size();

  for (const FieldRef& field : rows.fields) {
    rows.columns.emplace_back(field.field().type(), rows.count);
  }
  for (std::size_t row = 0; row < rows.count && !rows.columns.empty(); ++row) {
    const Value value = *world.relation(rows.entities[row], rows.targets[row], type);
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      std::visit([&]<class V>(V scalar) { rows.columns[i].as<V>()[row] = std::move(scalar); },
                 value.get(i));
    }
  }
  return rows;
}

}  // namespace

GetCopy capture_get(const World& world, const GetRead& read, Budget& budget) {
  require_alive(world, read.entities);
  GetCopy copy;
  GetSize size;
  for (const Entity entity : read.entities) {
    size.add_entity();
    GetCopy::Whole& whole = copy.entities.emplace_back(GetCopy::Whole{entity});
    for (const Type* type : world.types_of(entity)) {
      if (type->kind() != Kind::relation) {
        whole.components.push_back(size.add(world.get(entity, *type)));
        continue;
      }
      for (const Entity target : world.targets(entity, *type)) {
        whole.relations.push_back({target, size.add(*world.relation(entity, target, *type))});
      }
    }
  }
  for (const Type* type : read.resources) copy.resources.push_back(size.add(world.resource(*type)));
  copy.lease = budget.take(size.memory());
  return copy;
}

std::size_t fixed_row_bytes(std::span<const QueryRead::Part> parts) {
  std::size_t bytes = sizeof(Entity);
  for (const auto& [type, fields] : parts) {
    for (const std::size_t field : fields) bytes += fixed_bytes(type->fields()[field].type());
  }
  return bytes;
}

QueryCopy capture_query(const World& world, const QueryRead& read, Budget& budget) {
  // Archetypes can tell that all have a component, which saves asking each entity.
  QueryRead informed = read;
  for (const QueryRead::Part& part : read.parts) {
    if (part.type->kind() != Kind::component) continue;
    Selector lacking = read.selector;
    lacking.none_of.push_back({part.type});
    if (host::CompiledQuery(world, lacking).chunks().empty()) informed.implied.push_back(part.type);
  }
  return capture_entities(FieldReader(world), world.select(read.selector), informed, budget);
}

bool FieldReader::has(Entity entity, const Type& type) const { return world_.has(entity, type); }

Column FieldReader::gather(std::span<const Entity> entities, FieldRef field) const {
  return world_.gather(entities, field);
}

QueryCopy capture_entities(const FieldReader& reader, std::vector<Entity> entities,
                           const QueryRead& read, Budget& budget) {
  QueryCopy copy{.matched = entities.size()};
  if (entities.empty()) return copy;
  if (read.limit != 0 && read.limit < entities.size()) entities.resize(read.limit);

  copy.tables.push_back({.rows = rows_of(std::move(entities))});
  for (const QueryRead::Part& part : read.parts) {
    const bool required = std::ranges::count(read.selector.all_of, part.type, &Term::type) > 0 ||
                          std::ranges::count(read.implied, part.type) > 0;
    copy.tables = split_tables(reader, std::move(copy.tables), part, required);
  }
  for (QueryCopy::Table& table : copy.tables) {
    table.rows.entities.shrink_to_fit();
    gather_columns(reader, table.rows, budget, copy.leases);
    reader.redeem(table.rows.entities);
  }
  return copy;
}

ExistingCopy capture_existing(const World& world, const Interest& interest, Budget& budget) {
  ExistingCopy copy;
  for (const Topic& topic : interest.topics) {
    if (topic.on != Trigger::On::spawned && topic.on != Trigger::On::added) continue;
    std::vector<FieldRef> fields;
    for (std::size_t i = 0; interest.wants_values(topic) && i < topic.type->fields().size(); ++i) {
      fields.push_back({topic.type, i});
    }

    Rows& rows = copy.changes.emplace_back(ChangeRun{topic}).rows;
    if (topic.type != nullptr && topic.type->kind() == Kind::relation) {
      rows = existing_relations(world, *topic.type, interest.target, std::move(fields));
      copy.leases.push_back(budget.take(rows.memory_bytes()));
    } else {
      rows = rows_of(world.select(topic.type == nullptr ? Selector{} : Selector{{{topic.type}}}));
      rows.fields = std::move(fields);
      gather_columns(FieldReader(world), rows, budget, copy.leases);
    }
  }
  return copy;
}

}  // namespace orrery::server
