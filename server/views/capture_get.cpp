#include "views/capture_get.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <orrery/host/cell_view.hpp>
#include <orrery/world.hpp>

#include "base/call.hpp"
#include "state/apply_write.hpp"
#include "state/value_size.hpp"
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

}  // namespace

GetCopy capture_get(const World& world, const GetRead& read, Budget& budget) {
  require_alive(world, read.entities);
  GetCopier copier(world, read);
  GetCopy copy;
  const bool walks = std::ranges::any_of(read.projection, [](const ComponentFields& named) {
    return std::ranges::any_of(named.fields, needs_walk);
  });
  std::map<Entity, std::size_t> first_copies;
  for (const Entity entity : read.entities) {
    const std::size_t next = copy.entities.size();
    const std::size_t first = walks ? first_copies.try_emplace(entity, next).first->second : next;
    copy.entities.push_back(first == next ? copier.copy_entity(entity)
                                          : copier.repeat(copy.entities[first]));
  }
  for (const ComponentFields& resource : read.resources) {
    copy.resources.push_back(copier.copy_value(*resource.type));
  }
  copy.lease = budget.take(copier.memory());
  return copy;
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
