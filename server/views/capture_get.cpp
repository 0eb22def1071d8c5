#include "views/capture_get.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <orrery/host/cell_view.hpp>
#include <orrery/world.hpp>

#include "base/call.hpp"
#include "state/apply_write.hpp"
#include "state/value_size.hpp"
#include "views/copied_rows.hpp"
#include "views/part_reader.hpp"

namespace orrery::server {
namespace {

/// Adds up the least that a Get can take on the wire, and throws once that is too much.
class GetSize {
 public:
  explicit GetSize(bool measures_compounds) : measures_compounds_(measures_compounds) {}

  void add_entity(Entity entity) {
    entity_ = entity;
    memory_ += sizeof(GetCopy::EntityCopy);
    min_wire_bytes_ += 11;
    if (min_wire_bytes_ > max_response_bytes) refuse_entity();
  }

  /// Adds a resource, or a component or a relation of the latest entity.
  void add(const Type& type) {
    memory_ += sizeof(GetCopy::ValueCopy);
    add_wire_bytes(type, type.name().size() + 4);
  }

  void add(const FieldRef& field, const Scalar& value) {
    std::size_t bytes = text_bytes(value);
    memory_ += sizeof(Scalar) + bytes;
    if (const auto* packed = std::get_if<Packed>(&value)) {
      // No value on the wire is under half of its packed size.
      bytes = measures_compounds_ ? wire_bytes({field.shape(), *packed}) : bytes / 2;
    }
    add_wire_bytes(*field.type, 4 + bytes);
  }

  void add(const GetCopy::ValueCopy& copy) {
    add(*copy.named->type);
    for (std::size_t i = 0; i < copy.values.size(); ++i) add(copy.named->fields[i], copy.values[i]);
  }

  [[nodiscard]] std::size_t memory() const { return memory_; }

 private:
  void add_wire_bytes(const Type& type, std::size_t bytes) {
    min_wire_bytes_ += bytes;
    if (min_wire_bytes_ <= max_response_bytes) return;
    if (type.kind() != Kind::resource) refuse_entity();
    throw StatusError(Code::resource_exhausted,
                      fmt::format("the response would pass {0} bytes at the resource {1}; get it "
                                  "alone, or some of its fields, as in {1}.FIELD, or use Watch",
                                  max_response_bytes, type.name()));
  }

  [[noreturn]] void refuse_entity() const {
    throw StatusError(Code::resource_exhausted,
                      fmt::format("the response would pass {} bytes at entity {}; get fewer "
                                  "entities, or use Query",
                                  max_response_bytes, entity_.id()));
  }

  bool measures_compounds_;
  Entity entity_;
  std::size_t min_wire_bytes_ = 0;
  std::size_t memory_ = 0;
};

class GetCopier {
 public:
  GetCopier(const World& world, const GetRead& read) : world_(world), read_(read) {
    for (const auto* list : {&read.projection, &read.resources}) {
      for (const ComponentFields& named : *list) {
        named_[named.type] = std::make_shared<const ComponentFields>(named);
        parts_.insert_or_assign(named.type, PartReader(named.fields));
      }
    }
  }

  GetCopy::EntityCopy copy_entity(Entity entity) {
    size_.add_entity(entity);
    GetCopy::EntityCopy copy{entity};
    for (const Type* type : world_.types_of(entity)) {
      if (!read_.projection.empty() && !named_.contains(type)) continue;
      if (type->kind() != Kind::relation) {
        copy.values.push_back(copy_value(*type, entity));
        continue;
      }
      for (const Entity target : world_.targets(entity, *type)) {
        copy.values.push_back(copy_value(*type, entity, target));
      }
    }
    return copy;
  }

  /// Spares an entity that is listed again the search for its parts.
  GetCopy::EntityCopy repeat(const GetCopy::EntityCopy& copy) {
    size_.add_entity(copy.entity);
    for (const GetCopy::ValueCopy& value : copy.values) size_.add(value);
    return copy;
  }

  GetCopy::ValueCopy copy_value(const Type& type, Entity entity = {}, Entity target = {}) {
    GetCopy::ValueCopy copy{.named = fields_of(type), .target = target};
    size_.add(type);
    copy.values.reserve(copy.named->fields.size());
    std::map<std::size_t, Scalar> parts;
    if (parts_.contains(&type)) parts = parts_.at(&type).read(world_, entity, target);
    for (const FieldRef& field : copy.named->fields) {
      const auto part = parts.find(copy.values.size());
      copy.values.push_back(part != parts.end()
                                ? std::move(part->second)
                                : host::CellView(world_, field, entity, target).value());
      size_.add(field, copy.values.back());
    }
    return copy;
  }

  [[nodiscard]] std::size_t memory() const { return size_.memory(); }

 private:
  /// The fields that the request names, or else all of them.
  std::shared_ptr<const ComponentFields> fields_of(const Type& type) {
    std::shared_ptr<const ComponentFields>& named = named_[&type];
    if (!named) named = std::make_shared<const ComponentFields>(all_fields_of(type));
    return named;
  }

  const World& world_;
  const GetRead& read_;
  std::map<const Type*, std::shared_ptr<const ComponentFields>> named_;
  std::map<const Type*, PartReader> parts_;
  GetSize size_{false};
};

/// Reads the entities one by one.
Deferred<GetCopy> get_directly(const ReadContext& context, const GetRead& read,
                               std::span<const Entity> entities) {
  require_alive(context.state.world(), entities);
  GetCopier copier(context.state.world(), read);
  GetCopy copy;
  const bool walks = !can_copy_tables(read.projection);
  std::map<Entity, std::size_t> first_copies;
  for (const Entity entity : entities) {
    const std::size_t next = copy.entities.size();
    const std::size_t first = walks ? first_copies.try_emplace(entity, next).first->second : next;
    copy.entities.push_back(first == next ? copier.copy_entity(entity)
                                          : copier.repeat(copy.entities[first]));
  }
  for (const ComponentFields& resource : read.resources) {
    copy.resources.push_back(copier.copy_value(*resource.type));
  }
  copy.lease = context.budget.take(copier.memory());
  return {copier.memory(), [copy = std::move(copy)]() mutable { return std::move(copy); }};
}

/// The types that a Get sends of the entities that have them, in the order of their names.
std::vector<ComponentFields> types_sent(const World& world, const GetRead& read) {
  std::vector<ComponentFields> types = read.projection;
  for (const Type* type : world.types()) {
    const Kind kind = type->kind();
    if (read.projection.empty() &&
        (kind == Kind::component || kind == Kind::sparse_component || kind == Kind::relation)) {
      types.push_back(all_fields_of(*type));
    }
  }
  std::ranges::sort(types, {}, [](const ComponentFields& named) -> const std::string& {
    return named.type->name();
  });
  return types;
}

std::vector<GetCopy::EntityCopy> get_from(const std::shared_ptr<const TableCopy>& tables,
                                          std::span<const Entity> entities) {
  const RowFinder finder(*tables);
  std::vector<RowRun> rows;
  for (const Entity entity : entities) {
    const std::optional<RowRun> row = finder.find(entity);
    if (!row) throw_not_alive(entity);
    rows.push_back(*row);
  }
  GetSize size(false);
  std::vector<GetCopy::EntityCopy> copies;
  for (const Entity entity : entities) {
    size.add_entity(entity);
    const RowRun row = rows[copies.size()];
    GetCopy::EntityCopy& copy = copies.emplace_back(GetCopy::EntityCopy{entity});
    for (const TableCopy::Part& part : tables->segments()[row.segment].parts) {
      const auto [first, count] = part.values_of(row);
      for (std::size_t i = first; i < first + count; ++i) {
        GetCopy::ValueCopy value{.named = {tables, part.named},
                                 .target = part.targets.empty() ? Entity{} : part.targets[i]};
        value.values.reserve(part.cells.size());
        for (std::size_t field = 0; field < part.cells.size(); ++field) {
          value.values.push_back(part.value(field, i));
        }
        size.add(value);
        copy.values.push_back(std::move(value));
      }
    }
  }
  return copies;
}

}  // namespace

std::optional<Deferred<GetCopy>> capture_get(const ReadContext& context,
                                             const std::shared_ptr<const GetRead>& read) {
  const World& world = context.state.world();
  if (!can_copy_tables(read->projection) || !is_worth_a_scan(world, read->entities.size())) {
    return get_directly(context, *read, read->entities);
  }
  const Matches matches =
      find_matches_among(context.state, host::CompiledQuery(world, {}), read->entities);
  const auto tables = context.copy(matches, types_sent(world, *read));
  if (!tables) return std::nullopt;
  Deferred<GetCopy> resources = get_directly(context, *read, {});
  // An entity may be listed many times, and a value takes some ten times its size in a response.
  const std::size_t bytes =
      resources.bytes + 10 * (tables->bytes() + std::span(read->entities).size_bytes());
  const auto make = [tables, read, make_resources = std::move(resources.make)] {
    GetCopy copy = make_resources();
    copy.entities = get_from(tables, read->entities);
    return copy;
  };
  return {{bytes, make}};
}

void require_fit(const GetCopy& copy) {
  GetSize size(true);
  for (const auto& [entity, values] : copy.entities) {
    size.add_entity(entity);
    for (const GetCopy::ValueCopy& value : values) size.add(value);
  }
  for (const GetCopy::ValueCopy& resource : copy.resources) size.add(resource);
}

}  // namespace orrery::server
