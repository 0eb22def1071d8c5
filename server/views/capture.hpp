#pragma once

#include <vector>

#include "base/budget.hpp"
#include "state/change_recorder.hpp"
#include "state/write.hpp"

// Reads copy what they need on the tick thread, and the output thread encodes it. Each copy is
// charged to the response budget, and fails with RESOURCE_EXHAUSTED if it does not fit.

namespace orrery::server {

class SweepResult;

/// A component, a relation or a resource, and which of its fields to send.
struct ComponentFields {
  const Type* type;
  std::vector<FieldRef> fields;

  friend bool operator==(const ComponentFields&, const ComponentFields&) = default;
};

struct GetRead {
  std::vector<Entity> entities;
  std::vector<ComponentFields> resources;
};

struct GetCopy {
  struct EntityCopy {
    Entity entity;
    std::vector<Value> components;
    std::vector<RelationValue> relations;
  };

  struct ResourceCopy {
    Value value;
    std::vector<std::size_t> fields;
  };

  std::vector<EntityCopy> entities;
  std::vector<ResourceCopy> resources;
  Lease lease;
};

GetCopy capture_get(const World& world, const GetRead& read, Budget& budget);

struct QueryRead {
  Selector selector;
  std::vector<ComponentFields> projection;
  /// The most rows to return, or 0 for no limit.
  std::uint64_t limit = 0;
  std::vector<ComponentFields> relations;
  /// Components that every match is known to have, besides those that the selector asks for.
  std::vector<const Type*> implied;
};

/// The size of a row that has all the components, excluding the contents of strings and bytes.
std::size_t fixed_row_bytes(std::span<const ComponentFields> projection);

struct QueryCopy {
  /// Entities that have the same set of the requested components, or one relation or resource.
  struct Table {
    std::vector<const Type*> components;
    Rows rows;
  };

  std::vector<Table> tables;
  /// A table for each requested relation of which some entity in `tables` is a source.
  std::vector<Table> relations;
  std::uint64_t matched = 0;
  std::vector<Lease> leases;

  [[nodiscard]] std::size_t memory_bytes() const;
};

QueryCopy capture_query(const World& world, const QueryRead& read, Budget& budget);

/// As `capture_query`, for entities that are known to match, and without their relations.
QueryCopy capture_entities(const World& world, std::vector<Entity> entities, const QueryRead& read,
                           Budget& budget);
/// As `capture_entities`, for the rows that a sweep has copied for one of its queries.
QueryCopy capture_swept(const SweepResult& result, std::size_t query, const QueryRead& read,
                        Budget& budget);

/// Adds the relations of the copy's entities to it.
void capture_relations(const World& world, const QueryRead& read, Budget& budget, QueryCopy& copy);
/// Returns one table, of one row.
QueryCopy capture_resource(const World& world, const ComponentFields& resource, Budget& budget);

/// The existing entities and components, expressed as spawns and adds.
struct ExistingCopy {
  std::vector<ChangeRun> changes;
  std::vector<Lease> leases;
};

ExistingCopy capture_existing(const World& world, const ObserveFilter& filter, Budget& budget);

}  // namespace orrery::server
