#include "views/capture.hpp"

#include <orrery/host/cell_view.hpp>
#include <orrery/world.hpp>

#include "views/part_reader.hpp"
#include "views/shared_values.hpp"
#include "views/sweep_result.hpp"

namespace orrery::server {
namespace {

/// Reads fields straight from the world, as BatchReader does from a sweep's copies.
struct WorldReader {
  [[nodiscard]] bool has(Entity entity, const Type& type) const { return world.has(entity, type); }
  [[nodiscard]] Column gather(std::span<const Entity> entities, const FieldRef& field) const {
    return world.gather(entities, field);
  }
  static std::vector<Entity> entities_of(std::span<const Entity> entities) {
    return {entities.begin(), entities.end()};
  }

  const World& world;
};

/// Returns the columns of the paths that share a walk, by their index in the table.
std::map<std::size_t, Column> read_walked_columns(const CaptureContext& context,
                                                  const QueryCopy::Table& table) {
  const PartReader reader(table.rows.fields);
  std::map<std::size_t, Column> columns;
  std::size_t bytes = 0;
  for (std::size_t row = 0; !reader.empty() && row < table.rows.count; ++row) {
    for (const auto& [i, value] :
         reader.read(context.world, table.entity(row), table.target(row))) {
      context.budget.require_room(bytes += text_bytes(value));
      columns.try_emplace(i, type_of(value), table.rows.count).first->second.set(row, value);
    }
  }
  return columns;
}

/// Adds a column for each of the table's fields. `gather(field)` copies one, unless views may share
/// its values. The fixed size of the rows is charged to the budget before they are copied.
template <class Gather>
void add_columns(const CaptureContext& context, QueryCopy::Table& table, std::vector<Lease>& leases,
                 Gather gather) {
  Rows& rows = table.rows;
  std::size_t bytes = (rows.entities.size() + rows.targets.size()) * sizeof(Entity);
  for (const FieldRef& field : rows.fields) bytes += rows.count * fixed_bytes(field.shape().type());
  leases.push_back(context.budget.take(bytes));
  rows.columns.reserve(rows.fields.size());
  std::map<std::size_t, Column> walked = read_walked_columns(context, table);
  for (const FieldRef& field : rows.fields) {
    const bool shares = context.shared != nullptr && field.shape().type() == FieldType::compound;
    if (const auto read = walked.find(rows.columns.size()); read != walked.end()) {
      rows.columns.push_back(std::move(read->second));
      if (shares) context.shared->share_last_column(table);
    } else if (shares) {
      context.shared->add_column(table);
    } else {
      rows.columns.push_back(gather(field));
    }
    bytes = text_bytes(rows.columns.back());
    if (bytes > 0) leases.push_back(context.budget.take(bytes));
  }
}

/// Adds the columns of a table of relations, or of a resource.
void add_cells(const CaptureContext& context, QueryCopy::Table& table, std::vector<Lease>& leases) {
  add_columns(context, table, leases, [&](const FieldRef& field) {
    Column column(field.shape().type(), table.rows.count);
    for (std::size_t row = 0; row < column.size(); ++row) {
      column.set(
          row, host::CellView(context.world, field, table.entity(row), table.target(row)).value());
    }
    return column;
  });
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
QueryCopy capture_rows(const CaptureContext& context, const Reader& reader, std::vector<Row> rows,
                       const QueryRead& read) {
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
  for (RowGroup<Row>& group : groups) {
    QueryCopy::Table table{std::move(group.components), rows_of(reader.entities_of(group.rows))};
    table.rows.fields = std::move(group.fields);
    add_columns(context, table, copy.leases,
                [&](const FieldRef& field) { return reader.gather(group.rows, field); });
    copy.tables.push_back(std::move(table));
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

}  // namespace

ComponentFields all_fields_of(const Type& type) {
  ComponentFields all{&type};
  for (std::size_t i = 0; i < type.fields().size(); ++i) all.fields.push_back({&type, i});
  return all;
}

std::vector<ComponentFields> types_read_by(const QueryRead& read) {
  std::vector<ComponentFields> types = read.projection;
  types.insert(types.end(), read.relations.begin(), read.relations.end());
  return types;
}

void merge_projection(std::span<const ComponentFields> more, std::vector<ComponentFields>& into) {
  for (const ComponentFields& named : more) {
    const auto known = std::ranges::find(into, named.type, &ComponentFields::type);
    if (known == into.end()) {
      into.push_back(named);
    } else if (known->fields != named.fields) {
      for (const FieldRef& field : named.fields) {
        if (std::ranges::count(known->fields, field) == 0) known->fields.push_back(field);
      }
    }
  }
}

std::size_t fixed_row_bytes(std::span<const ComponentFields> projection) {
  std::size_t bytes = sizeof(Entity);
  for (const auto& [type, fields] : projection) {
    for (const FieldRef& field : fields) bytes += fixed_bytes(field.shape().type());
  }
  return bytes;
}

std::size_t QueryCopy::memory_bytes() const {
  std::size_t bytes = 0;
  for (const Table& table : tables) bytes += table.rows.memory_bytes();
  for (const Table& table : relations) bytes += table.rows.memory_bytes();
  return bytes;
}

QueryCopy capture_entities(const CaptureContext& context, std::vector<Entity> entities,
                           const QueryRead& read) {
  return capture_rows(context, WorldReader{context.world}, std::move(entities), read);
}

QueryCopy capture_swept(const CaptureContext& context, const SweepResult& result, std::size_t query,
                        const QueryRead& read) {
  return capture_rows(context, result.reader(), result.rows(query), read);
}

void capture_relations(const CaptureContext& context, const QueryRead& read, QueryCopy& copy) {
  for (const auto& [type, fields] : read.relations) {
    QueryCopy::Table links{{type}, {.fields = fields}};
    for (const QueryCopy::Table& table : copy.tables) {
      add_links(context.world, *type, table.rows.entities, links.rows);
    }
    if (links.rows.count == 0) continue;
    add_cells(context, links, copy.leases);
    copy.relations.push_back(std::move(links));
  }
}

QueryCopy capture_resource(const CaptureContext& context, const ComponentFields& resource) {
  QueryCopy copy;
  copy.tables.push_back({{resource.type}, {.count = 1, .fields = resource.fields}});
  add_cells(context, copy.tables[0], copy.leases);
  return copy;
}

Rows capture_records(const CaptureContext& context, const ComponentFields& named,
                     Entity only_target, std::vector<Lease>& leases) {
  const World& world = context.world;
  const bool of_links = named.type->kind() == Kind::relation;
  QueryCopy::Table table{.rows = of_links ? existing_links(world, *named.type, only_target)
                                          : rows_of(world.select({{{named.type}}}))};
  table.rows.fields = named.fields;
  if (of_links) {
    add_cells(context, table, leases);
  } else {
    add_columns(context, table, leases,
                [&](const FieldRef& field) { return world.gather(table.rows.entities, field); });
  }
  return std::move(table.rows);
}

}  // namespace orrery::server
