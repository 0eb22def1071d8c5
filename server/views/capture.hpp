#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "state/change_recorder.hpp"
#include "state/write.hpp"

// Reads copy what they need on the tick thread, and another thread encodes it. Each copy is
// charged to the response budget, and fails with RESOURCE_EXHAUSTED if it does not fit.

namespace orrery::server {

class SharedValues;
class SweepResult;
struct SharedValue;

/// A component, a relation or a resource, and which of its fields to send.
struct ComponentFields {
  const Type* type;
  std::vector<FieldRef> fields;

  friend bool operator==(const ComponentFields&, const ComponentFields&) = default;
};

ComponentFields all_fields_of(const Type& type);

struct QueryRead {
  Selector selector;
  std::vector<ComponentFields> projection;
  /// The most rows to return, or 0 for no limit.
  std::uint64_t limit = 0;
  std::vector<ComponentFields> relations;
  /// Components that every match is known to have, besides those that the selector asks for.
  std::vector<const Type*> implied;
};

/// The read's components, and then its relations.
std::vector<ComponentFields> types_read_by(const QueryRead& read);
/// Adds the types and the fields that `into` lacks.
void merge_projection(std::span<const ComponentFields> more, std::vector<ComponentFields>& into);

/// The size of a row that has all the components, excluding the contents of strings and bytes.
std::size_t fixed_row_bytes(std::span<const ComponentFields> projection);

struct QueryCopy {
  /// Entities that have the same set of the requested components, or one relation or resource.
  struct Table {
    std::vector<const Type*> components;
    Rows rows;
    /// For each column that has any, a view's large compound values, by row. The cell of such a
    /// value in `rows` is empty.
    std::map<std::size_t, std::vector<std::shared_ptr<const SharedValue>>> shared;

    /// These are null for a row that has none.
    [[nodiscard]] Entity entity(std::size_t row) const {
      return rows.entities.empty() ? Entity{} : rows.entities[row];
    }
    [[nodiscard]] Entity target(std::size_t row) const {
      return rows.targets.empty() ? Entity{} : rows.targets[row];
    }
  };

  std::vector<Table> tables;
  /// A table for each requested relation of which some entity in `tables` is a source.
  std::vector<Table> relations;
  std::uint64_t matched = 0;
  std::vector<Lease> leases;

  /// Leaves out the shared values.
  [[nodiscard]] std::size_t memory_bytes() const;
};

/// What a copy is read from, and charged to.
struct CaptureContext {
  const World& world;
  Budget& budget;
  /// If set, large compound values are taken from here.
  SharedValues* shared = nullptr;
};

/// Copies entities that are known to match, without their relations.
QueryCopy capture_entities(const CaptureContext& context, std::vector<Entity> entities,
                           const QueryRead& read);
/// As `capture_entities`, for the rows that a sweep has copied for one of its queries.
QueryCopy capture_swept(const CaptureContext& context, const SweepResult& result, std::size_t query,
                        const QueryRead& read);

/// Adds the relations of the copy's entities to it.
void capture_relations(const CaptureContext& context, const QueryRead& read, QueryCopy& copy);
/// Returns one table, of one row.
QueryCopy capture_resource(const CaptureContext& context, const ComponentFields& resource);

/// Copies every value of a sparse component, or of a relation: to `only_target`, unless it is null.
Rows capture_records(const CaptureContext& context, const ComponentFields& named,
                     Entity only_target, std::vector<Lease>& leases);

}  // namespace orrery::server
