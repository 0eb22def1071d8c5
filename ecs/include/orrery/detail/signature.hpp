// What a system or a query asks for, and what it is handed when it runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "orrery/detail/block.hpp"
#include "orrery/detail/type_key.hpp"
#include "orrery/selector.hpp"
#include "orrery/tick.hpp"

namespace orrery {
class World;
}

namespace orrery::detail {

class CommandBuffer;
class Scratch;
struct EventReader;

/// A run of rows in one chunk, or no rows for a system that runs once.
struct Job {
  const Block* block = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// Its place among the system's jobs, which is the order in which their results are combined.
  std::uint32_t index = 0;
  /// Keyed by the plugin's seed, the system and the tick.
  std::uint64_t seed = 0;
  CommandBuffer* commands = nullptr;
  /// The worker's own.
  Scratch* scratch = nullptr;
  /// A system sets a byte for each row of the chunk that it despawns. A predicate writes a byte
  /// for each row of the run.
  std::uint8_t* mask = nullptr;
};

/// A callable with its parameters bound.
class Body {
 public:
  virtual ~Body() = default;

  /// Whether `prepare` does anything.
  [[nodiscard]] virtual bool prepares() const = 0;
  /// Before the first of `jobs` jobs. It gets one with no rows, and may touch only what was
  /// declared.
  virtual void prepare(const Job& job, std::size_t jobs) = 0;
  /// After the last, while no other system runs.
  virtual void finish() = 0;
  virtual void run(const Job& job) = 0;
};

/// Which rows match.
struct Terms {
  Selector selector;
  /// The only table components that a row may have.
  std::optional<std::vector<const Type*>> exactly;
  std::vector<const Type*> changed;
  std::vector<const Type*> added;
  std::vector<std::shared_ptr<Body>> predicates;
};

struct Access {
  enum class Reach : std::uint8_t {
    row,       ///< The row in hand.
    filter,    ///< The row in hand, only to choose it.
    anywhere,  ///< A resource, an event, or other entities' components.
    emit,      ///< New events, which conflict with nothing.
  };
  static constexpr std::ptrdiff_t whole = -1;

  const Type* type = nullptr;
  bool writes = false;
  Reach reach = Reach::anywhere;
  /// The offset of the one member that a reduction writes.
  std::ptrdiff_t member = whole;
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

/// Room for `count` columns of stamps that nobody reads.
[[nodiscard]] std::uint32_t* spare_stamps(const Job& job, std::size_t count);
/// Lends a value whose strings keep their capacity from one use to the next.
[[nodiscard]] void* borrow_record(Scratch& scratch, const Type& type);
void return_record(Scratch& scratch, void* record) noexcept;

}  // namespace orrery::detail
