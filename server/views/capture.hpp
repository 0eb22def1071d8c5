#pragma once

#include <vector>

#include "base/budget.hpp"
#include "state/change_recorder.hpp"
#include "state/write.hpp"

// Reads copy what they need on the tick thread, and leave the encoding to another. Each copy is
// paid for from the budget for responses, and is refused with RESOURCE_EXHAUSTED if it cannot be.

namespace orrery::server {

class SweepResult;

struct GetRead {
  std::vector<Entity> entities;
  std::vector<const Type*> resources;
};

struct GetCopy {
  struct EntityCopy {
    Entity entity;
    std::vector<Value> components;
    std::vector<RelationValue> relations;
  };

  std::vector<EntityCopy> entities;
  std::vector<Value> resources;
  Lease lease;
};

GetCopy capture_get(const World& world, const GetRead& read, Budget& budget);

/// A component, and which of its fields to send.
struct ComponentFields {
  const Type* type;
  std::vector<std::size_t> fields;

  friend bool operator==(const ComponentFields&, const ComponentFields&) = default;
};

struct QueryRead {
  Selector selector;
  std::vector<ComponentFields> parts;
  /// 0 means all.
  std::uint64_t limit = 0;
  /// Components that every match is known to have, besides those that the selector asks for.
  std::vector<const Type*> implied;
};

/// What an entity with all of the parts takes in a copy, less what strings and bytes hold.
std::size_t fixed_row_bytes(std::span<const ComponentFields> parts);

struct QueryCopy {
  /// Entities that have the same set of the requested components.
  struct Table {
    std::vector<const Type*> components;
    Rows rows;
  };

  std::vector<Table> tables;
  std::uint64_t matched = 0;
  std::vector<Lease> leases;
};

QueryCopy capture_query(const World& world, const QueryRead& read, Budget& budget);

/// As `capture_query`, for entities that are known to match.
QueryCopy capture_entities(const World& world, std::vector<Entity> entities, const QueryRead& read,
                           Budget& budget);
/// The same for the rows that a sweep has copied for one of its queries.
QueryCopy capture_swept(const SweepResult& result, std::size_t query, const QueryRead& read,
                        Budget& budget);

/// What exists, told as spawns and adds.
struct ExistingCopy {
  std::vector<ChangeRun> changes;
  std::vector<Lease> leases;
};

ExistingCopy capture_existing(const World& world, const ObserveFilter& filter, Budget& budget);

}  // namespace orrery::server
