#pragma once

#include <vector>

#include "call/budget.hpp"
#include "simulation/recorder.hpp"
#include "simulation/write.hpp"

// Reads copy what they need on the tick thread, and leave the encoding to another. Each copy is
// paid for from the budget for responses, and is refused with RESOURCE_EXHAUSTED if it cannot be.

namespace orrery::server {

struct GetRead {
  std::vector<Entity> entities;
  std::vector<const Type*> resources;
};

struct GetCopy {
  struct Whole {
    Entity entity;
    std::vector<Value> components;
    std::vector<Link> relations;
  };

  std::vector<Whole> entities;
  std::vector<Value> resources;
  Lease lease;
};

GetCopy capture_get(const World& world, const GetRead& read, Budget& budget);

struct QueryRead {
  /// A component, and which of its fields to send.
  struct Part {
    const Type* type;
    std::vector<std::size_t> fields;

    friend bool operator==(const Part&, const Part&) = default;
  };

  Selector selector;
  std::vector<Part> parts;
  /// 0 means all.
  std::uint64_t limit = 0;
  /// Components that every match is known to have, besides those that the selector asks for.
  std::vector<const Type*> implied;
};

/// What an entity with all of the parts takes in a copy, less what strings and bytes hold.
std::size_t fixed_row_bytes(std::span<const QueryRead::Part> parts);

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

/// Where a copy gets its values: by default, from the world.
class FieldReader {
 public:
  explicit FieldReader(const World& world) : world_(world) {}
  virtual ~FieldReader() = default;

  [[nodiscard]] virtual bool has(Entity entity, const Type& type) const;
  [[nodiscard]] virtual Column gather(std::span<const Entity> entities, FieldRef field) const;
  /// For a reader that is given something else in place of handles: puts the handles there.
  virtual void redeem(std::span<Entity> /*tickets*/) const {}

 private:
  const World& world_;
};

/// As `capture_query`, for entities that are known to match.
QueryCopy capture_entities(const FieldReader& reader, std::vector<Entity> entities,
                           const QueryRead& read, Budget& budget);

/// What exists, told as spawns and adds.
struct ExistingCopy {
  std::vector<ChangeRun> changes;
  std::vector<Lease> leases;
};

ExistingCopy capture_existing(const World& world, const Interest& interest, Budget& budget);

}  // namespace orrery::server
