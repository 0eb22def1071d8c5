#include "views/capture.hpp"

#include <fmt/core.h>

#include <orrery/host/compiled_query.hpp>
#include <orrery/world.hpp>

#include "base/call.hpp"
#include "state/apply_write.hpp"
#include "views/sweep_result.hpp"

namespace orrery::server {
namespace {

/// Adds up a Get as it is copied, to stop as soon as it cannot fit a response.
class GetSize {
 public:
  void add_entity(Entity entity) {
    entity_ = entity;
    memory_ += sizeof(GetCopy::EntityCopy);
    min_wire_bytes_ += 11;
    if (min_wire_bytes_ > max_response_bytes) refuse_entity();
  }

  /// Adds a component or a relation of the latest entity.
  Value add(Value value) {
    for (std::size_t i = 0; i < value.type().fields().size(); ++i) add_field(value, i);
    if (!add_heading(value)) refuse_entity();
    return value;
  }

  Value add_resource(Value value, std::span<const std::size_t> fields) {
    for (const std::size_t field : fields) add_field(value, field);
    if (add_heading(value)) return value;
    throw StatusError(Code::resource_exhausted,
                      fmt::format("the response would pass {0} bytes at the resource {1}; get it "
                                  "alone, or some of its fields, as in {1}.FIELD",
                                  max_response_bytes, value.type().name()));
  }

  [[nodiscard]] std::size_t memory() const { return memory_; }

 private:
  void add_field(const Value& value, std::size_t field) {
    min_wire_bytes_ += 4 + text_bytes(value.get(field));
  }

  /// Returns whether the response may still fit.
  bool add_heading(const Value& value) {
    memory_ += memory_bytes(value);
    min_wire_bytes_ += value.type().name().size() + 4;
    return min_wire_bytes_ <= max_response_bytes;
  }

  [[noreturn]] void refuse_entity() const {
    throw StatusError(Code::resource_exhausted,
                      fmt::format("the response would pass {} bytes at entity {}; get fewer "
                                  "entities, or use Query",
                                  max_response_bytes, entity_.id()));
  }

  Entity entity_;
  std::size_t min_wire_bytes_ = 0;
  std::size_t memory_ = 0;
};

/// Reads fields straight from the world, as BatchReader does from a sweep's copies.
struct WorldReader {
  [[nodiscard]] bool has(Entity entity, const Type& type) const { return world.has(entity, type); }
  [[nodiscard]] Column gather(std::span<const Entity> entities, FieldRef field) const {
    return world.gather(entities, field);
  }
  static std::vector<Entity> entities_of(std::vector<Entity> entities) { return entities; }

  const World& world;
};

/// Copies fields of some rows. Their fixed size is charged to the budget before they are copied.
template <class Reader, class Row>
Rows gather_rows(const Reader& reader, std::vector<Row> rows, std::vector<FieldRef> fields,
                 Budget& budget, std::vector<Lease>& leases) {
  Rows copy{.count = rows.size()};
  copy.fields = std::move(fields);
  std::size_t row_bytes = sizeof(Entity);
  for (const FieldRef& field : copy.fields) row_bytes += fixed_bytes(field.field().type());
  leases.push_back(budget.take(copy.count * row_bytes));
  copy.columns.reserve(copy.fields.size());
  for (const FieldRef& field : copy.fields) {
    const std::size_t bytes = text_bytes(copy.columns.emplace_back(reader.gather(rows, field)));
    if (bytes > 0) leases.push_back(budget.take(bytes));
  }
  copy.entities = reader.entities_of(std::move(rows));
  copy.entities.shrink_to_fit();
  return copy;
}

/// The rows that have the same set of the requested components.
template <class Row>
struct RowGroup {
  std::vector<Row> rows;
  std::vector<const Type*> components;
  std::vector<FieldRef> fields;
};

/// Splits each group into the rows that lack the component and the rows that have it.
template <class Reader, class Row>
std::vector<RowGroup<Row>> split_groups(const Reader& reader, std::vector<RowGroup<Row>> groups,
                                        const ComponentFields& component, bool all_have_it) {
  std::vector<RowGroup<Row>> result;
  for (RowGroup<Row>& group : groups) {
    std::vector<Row> lacking;
    if (!all_have_it) {
      std::erase_if(group.rows, [&](Row row) {
        const bool lacks = !reader.has(row, *component.type);
        if (lacks) lacking.push_back(row);
        return lacks;
      });
    }
    if (!lacking.empty()) result.push_back({std::move(lacking), group.components, group.fields});
    if (group.rows.empty()) continue;
    group.components.push_back(component.type);
    group.fields.insert(group.fields.end(), component.fields.begin(), component.fields.end());
    result.push_back(std::move(group));
  }
  return result;
}

template <class Reader, class Row>
QueryCopy capture_rows(const Reader& reader, std::vector<Row> rows, const QueryRead& read,
                       Budget& budget) {
  QueryCopy copy{.matched = rows.size()};
  if (rows.empty()) return copy;
  if (read.limit != 0 && read.limit < rows.size()) rows.resize(read.limit);

  std::vector<RowGroup<Row>> groups;
  groups.push_back({std::move(rows)});
  for (const ComponentFields& component : read.projection) {
    const bool required =
        std::ranges::count(read.selector.all_of, component.type, &Term::type) > 0 ||
        std::ranges::count(read.implied, component.type) > 0;
    groups = split_groups(reader, std::move(groups), component, required);
  }
  for (auto& [group_rows, components, fields] : groups) {
    copy.tables.push_back(
        {std::move(components),
         gather_rows(reader, std::move(group_rows), std::move(fields), budget, copy.leases)});
  }
  return copy;
}

/// Adds a row, without values, for each link from one of the sources.
void add_links(const World& world, const Type& type, std::span<const Entity> sources, Rows& rows) {
  for (const Entity source : sources) {
    for (const Entity target : world.targets(source, type)) {
      rows.entities.push_back(source);
      rows.targets.push_back(target);
    }
  }
  rows.count = rows.entities.size();
}

Rows existing_links(const World& world, const Type& type, Entity only_target) {
  Rows rows;
  if (!only_target) {
    add_links(world, type, world.select({.all_of = {{&type}}}), rows);
  } else if (world.alive(only_target)) {
    rows = rows_of(world.sources(only_target, type));
    rows.targets.assign(rows.count, only_target);
  }
  return rows;
}

/// Fills in the columns of the links that `rows` lists.
void gather_links(const World& world, const Type& type, Rows& rows, Budget& budget,
                  std::vector<Lease>& leases) {
  for (const FieldRef& field : rows.fields) {
    rows.columns.emplace_back(field.field().type(), rows.count);
  }
  for (std::size_t row = 0; row < rows.count && !rows.columns.empty(); ++row) {
    const Value value = *world.relation(rows.entities[row], rows.targets[row], type);
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      std::visit([&]<class V>(V scalar) { rows.columns[i].as<V>()[row] = std::move(scalar); },
                 value.get(rows.fields[i].index));
    }
  }
  leases.push_back(budget.take(rows.memory_bytes()));
}

}  // namespace

GetCopy capture_get(const World& world, const GetRead& read, Budget& budget) {
  require_alive(world, read.entities);
  GetCopy copy;
  GetSize size;
  for (const Entity entity : read.entities) {
    size.add_entity(entity);
    GetCopy::EntityCopy& entity_copy = copy.entities.emplace_back(GetCopy::EntityCopy{entity});
    for (const Type* type : world.types_of(entity)) {
      if (type->kind() != Kind::relation) {
        entity_copy.components.push_back(size.add(world.get(entity, *type)));
        continue;
      }
      for (const Entity target : world.targets(entity, *type)) {
        entity_copy.relations.push_back({target, size.add(*world.relation(entity, target, *type))});
      }
    }
  }
  for (const auto& [type, refs] : read.resources) {
    std::vector<std::size_t> fields(refs.size());
    std::ranges::transform(refs, fields.begin(), &FieldRef::index);
    copy.resources.push_back({size.add_resource(world.resource(*type), fields), fields});
  }
  copy.lease = budget.take(size.memory());
  return copy;
}

std::size_t fixed_row_bytes(std::span<const ComponentFields> projection) {
  std::size_t bytes = sizeof(Entity);
  for (const auto& [type, fields] : projection) {
    for (const FieldRef& field : fields) bytes += fixed_bytes(field.field().type());
  }
  return bytes;
}

std::size_t QueryCopy::memory_bytes() const {
  std::size_t bytes = 0;
  for (const Table& table : tables) bytes += table.rows.memory_bytes();
  for (const Table& table : relations) bytes += table.rows.memory_bytes();
  return bytes;
}

QueryCopy capture_query(const World& world, const QueryRead& read, Budget& budget) {
  // If every matching archetype has a component, no entity needs to be checked for it.
  QueryRead narrowed = read;
  for (const ComponentFields& component : read.projection) {
    if (component.type->kind() != Kind::component || read.selector.entities) continue;
    Selector lacking = read.selector;
    lacking.none_of.push_back({component.type});
    if (host::CompiledQuery(world, lacking).chunks().empty())
      narrowed.implied.push_back(component.type);
  }
  QueryCopy copy = capture_entities(world, world.select(read.selector), narrowed, budget);
  capture_relations(world, read, budget, copy);
  return copy;
}

QueryCopy capture_entities(const World& world, std::vector<Entity> entities, const QueryRead& read,
                           Budget& budget) {
  return capture_rows(WorldReader{world}, std::move(entities), read, budget);
}

QueryCopy capture_swept(const SweepResult& result, std::size_t query, const QueryRead& read,
                        Budget& budget) {
  return capture_rows(result.reader(), result.rows(query), read, budget);
}

void capture_relations(const World& world, const QueryRead& read, Budget& budget, QueryCopy& copy) {
  for (const auto& [type, fields] : read.relations) {
    Rows rows{.fields = fields};
    for (const QueryCopy::Table& table : copy.tables) {
      add_links(world, *type, table.rows.entities, rows);
    }
    if (rows.count == 0) continue;
    gather_links(world, *type, rows, budget, copy.leases);
    copy.relations.push_back({{type}, std::move(rows)});
  }
}

QueryCopy capture_resource(const World& world, const ComponentFields& resource, Budget& budget) {
  Rows rows{.count = 1, .fields = resource.fields};
  const Value value = world.resource(*resource.type);
  for (const FieldRef& field : rows.fields) rows.columns.emplace_back(value.get(field.index));
  QueryCopy copy{.leases = {budget.take(rows.memory_bytes())}};
  copy.tables.push_back({{resource.type}, std::move(rows)});
  return copy;
}

ExistingCopy capture_existing(const World& world, const ObserveFilter& filter, Budget& budget) {
  ExistingCopy copy;
  for (const Topic& topic : filter.topics) {
    if (topic.on != Trigger::On::spawned && topic.on != Trigger::On::added) continue;
    std::vector<FieldRef> fields;
    for (std::size_t i = 0; filter.wants_values(topic) && i < topic.type->fields().size(); ++i) {
      fields.push_back({topic.type, i});
    }

    Rows& rows = copy.changes.emplace_back(ChangeRun{topic}).rows;
    if (topic.type != nullptr && topic.type->kind() == Kind::relation) {
      rows = existing_links(world, *topic.type, filter.target);
      rows.fields = std::move(fields);
      gather_links(world, *topic.type, rows, budget, copy.leases);
    } else {
      const Selector selector = topic.type == nullptr ? Selector{} : Selector{{{topic.type}}};
      rows = gather_rows(WorldReader{world}, world.select(selector), std::move(fields), budget,
                         copy.leases);
    }
  }
  return copy;
}

}  // namespace orrery::server
