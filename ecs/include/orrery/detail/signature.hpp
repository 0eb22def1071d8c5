// What a system or a query asks for, and what it is handed when it runs.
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

/// A callable with its parameters bound.
class SystemBody {
 public:
  virtual ~SystemBody() = default;

  /// Whether `prepare` does anything.
  [[nodiscard]] virtual bool prepares() const = 0;
  /// Before the first of `jobs` jobs. It gets one with no rows, and may touch only what was
  /// declared.
  virtual void prepare(const IterContext& iter, std::size_t jobs) = 0;
  /// After the last, while no other system runs.
  virtual void finish() = 0;
  virtual void run(const IterContext& iter) = 0;
};

/// Which rows match.
struct Terms {
  Selector selector;
  /// The only table components that a row may have.
  std::optional<std::vector<const Type*>> exactly;
  std::vector<const Type*> changed;
  std::vector<const Type*> added;
  std::vector<std::shared_ptr<SystemBody>> predicates;
};

struct Access {
  enum class Scope : std::uint8_t {
    row,       ///< The row in hand.
    filter,    ///< The row in hand, only to choose it.
    anywhere,  ///< A resource, an event, or other entities' components.
    emit,      ///< New events, which conflict with nothing.
  };
  static constexpr std::ptrdiff_t whole_type = -1;

  const Type* type = nullptr;
  bool writes = false;
  Scope scope = Scope::anywhere;
  /// The offset of the one member that a reduction writes.
  std::ptrdiff_t member = whole_type;
  /// The rows of a second query.
  std::shared_ptr<const Terms> rows{};
};

/// Filled in by filters and parameters.
struct Signature {
  explicit Signature(World& owner);

  [[nodiscard]] const Type& type(const TypeKey& key) const;
  /// Asks for a component of the row in hand, which rows must then have unless it is optional.
  void use_row(const Type& type, bool writes, bool optional = false);
  /// Asks for a type beyond the row in hand. Writing it makes the system serial.
  void use_anywhere(const Type& type, bool writes);

  World* world;
  Storage* storage;
  Terms terms;
  std::vector<Access> accesses;
  std::vector<std::shared_ptr<EventReader>> event_readers;
  /// Its chunks run one after another.
  bool serial = false;
  /// It takes the whole world.
  bool exclusive = false;
  bool has_commands = false;
  bool despawns_rows = false;
  bool has_second_query = false;
};

}  // namespace orrery::detail
