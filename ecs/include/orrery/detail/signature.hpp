// What a system or a query asks for: its filters and its accesses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "orrery/detail/component_access.hpp"
#include "orrery/detail/iter_context.hpp"
#include "orrery/detail/type_key.hpp"
#include "orrery/selector.hpp"
#include "orrery/tick.hpp"

namespace orrery {
class World;
}

namespace orrery::detail {

struct EventReader;
class SystemBody;

/// The conditions that a row must meet to match a system or a query.
struct Terms {
  Selector selector;
  /// The only table components that a row may have.
  std::optional<std::vector<const Type*>> exactly;
  std::vector<const Type*> changed;
  std::vector<const Type*> added;
  std::vector<std::shared_ptr<SystemBody>> predicates;
};

/// One read or write of a type by a system. The scheduler orders systems by their accesses.
struct Access {
  enum class Scope : std::uint8_t {
    row,       ///< The current row.
    filter,    ///< The current row, read only by a filter.
    anywhere,  ///< A resource, an event, or other entities' components.
    emit,      ///< New events, which conflict with nothing.
  };
  static constexpr std::ptrdiff_t whole_type = -1;

  const Type* type = nullptr;
  bool writes = false;
  Scope scope = Scope::anywhere;
  /// The offset of the one member that a reduction writes.
  std::ptrdiff_t member = whole_type;
  /// If the access is made by a second query, the terms of that query.
  std::shared_ptr<const Terms> rows{};
  /// Whether the access is made through a FieldIndex.
  bool by_index = false;
};

/// The terms and accesses of a system or a query, which its filters and parameters fill in.
struct Signature {
  explicit Signature(World& owner);
  Signature(const Signature& other);
  Signature& operator=(const Signature&) = delete;
  ~Signature();

  [[nodiscard]] const Type& type(const TypeKey& key) const;
  /// Declares access to a component of the current row. Unless the component is optional, only rows
  /// that have it match.
  void use_row(const Type& type, bool writes, bool optional = false);
  /// Declares access to a type outside the current row. Writing it makes the system serial.
  void use_anywhere(const Type& type, bool writes);
  /// Declares that a reduction writes one member of a resource.
  void use_member(const Type& resource, const void* member);

  World* world;
  Storage* storage;
  Terms terms;
  std::vector<Access> accesses;
  std::vector<std::shared_ptr<EventReader>> event_readers;
  /// Whether the system's jobs must run one after another.
  bool serial = false;
  /// Whether the system takes World&, and so runs alone.
  bool exclusive = false;
  bool has_commands = false;
  bool despawns_rows = false;
  bool has_second_query = false;
};

}  // namespace orrery::detail
