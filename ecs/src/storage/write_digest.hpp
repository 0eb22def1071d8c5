#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "schema/value_digest.hpp"
#include "storage/chunk.hpp"

namespace orrery::detail {

struct RelationEntry;
class WriteDigest;

/// The digest that the calling thread's writes go into, or null if no checksum is being made.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local WriteDigest* current_write_digest;

/// The digests of some rows' handles, and of their components.
struct SpawnsDigest {
  std::uint64_t entities = 0;
  std::uint64_t values = 0;
};
[[nodiscard]] SpawnsDigest digest_spawns(RowRange rows) noexcept;

/// Digests the writes that its thread makes while it exists: those of one job, one observer's call
/// or one playback.
///
/// A write that passes through the library is added as it happens. Where game code gets a pointer
/// instead, the memory is borrowed: it is digested then, and again when the loan is settled.
/// Changing nothing through a pointer adds nothing.
class WriteDigest {
 public:
  /// These numbers are part of the stored format.
  enum class Op : std::uint8_t {
    spawn = 1,
    set,
    remove,
    relate,
    emit,
    cancel,
    reply,
    queue,
    set_timer,
    cancel_timer,
    send
  };
  struct Savepoint {
    std::uint64_t ordered = 0;
    std::uint64_t changes = 0;
  };

  /// An inactive digest hides the thread's writes from any digest around it.
  explicit WriteDigest(bool active) : outer_(current_write_digest) {
    current_write_digest = active ? this : nullptr;
  }
  WriteDigest(const WriteDigest&) = delete;
  WriteDigest& operator=(const WriteDigest&) = delete;
  ~WriteDigest() { current_write_digest = outer_; }

  /// Adds a write whose order among the others matters. `subject` tells which entity or event.
  void add(Op op, std::uint64_t subject, const Type* type = nullptr,
           std::uint64_t value = 0) noexcept;
  void add_spawns(RowRange rows) noexcept { add_spawns(digest_spawns(rows)); }
  void add_spawns(SpawnsDigest spawns) noexcept {
    add(Op::spawn, spawns.entities, nullptr, spawns.values);
  }
  /// Adds a change in place, which `place` tells the row or entity of. The order of consecutive
  /// ones does not matter, since a compiler may finish a loop's parameters in any order.
  void add_change(const Type& type, std::uint64_t place, std::uint64_t change) noexcept;
  /// Numbers the loops that change a type, since the last one to pass a row decides its value.
  [[nodiscard]] std::uint64_t count_pass(const Type& type);

  void borrow_column(RowRange rows, const Type& type, const FieldLayout& field);
  void borrow_link(const Type& type, RelationEntry& link);
  /// Adds what has changed in borrowed memory, which game code must no longer point to. Only
  /// systems without World& borrow, so no row moves and no link goes meanwhile.
  void settle() noexcept;

  [[nodiscard]] Savepoint savepoint() const { return {ordered_, changes_}; }
  /// Forgets the writes of a transaction that is undone.
  void roll_back_to(Savepoint savepoint) {
    ordered_ = savepoint.ordered;
    changes_ = savepoint.changes;
  }

  /// Returns 0 if nothing was written.
  [[nodiscard]] std::uint64_t value() const;

 private:
  struct Passes {
    const Type* type;
    std::uint64_t count = 0;
  };
  struct ColumnLoan {
    RowRange rows;
    const Type* type;
    const FieldLayout* field;
    std::uint64_t before;
  };
  struct LinkLoan {
    RelationEntry* link;
    const Type* type;
    std::uint64_t before;
  };

  WriteDigest* const outer_;
  std::uint64_t ordered_ = 0;
  std::uint64_t changes_ = 0;
  std::vector<Passes> passes_;
  std::vector<ColumnLoan> column_loans_;
  std::vector<LinkLoan> link_loans_;
};

/// Adds the write of a record to the thread's digest, if it has one.
inline void digest_write(WriteDigest::Op op, std::uint64_t subject, const Type& type,
                         const void* record) noexcept {
  if (current_write_digest == nullptr) return;
  current_write_digest->add(op, subject, &type, digest_fields(type, record));
}

/// Adds the removal of a type from an entity, or with no type its despawn.
inline void digest_removal(Entity entity, const Type* type = nullptr, Entity target = {}) noexcept {
  if (current_write_digest == nullptr) return;
  current_write_digest->add(WriteDigest::Op::remove, entity.id(), type, target.id());
}

/// Adds a change in place to the thread's digest, if it has one.
inline void digest_change(const Type& type, Entity owner, std::uint64_t change) noexcept {
  if (current_write_digest != nullptr) current_write_digest->add_change(type, owner.id(), change);
}

/// Digests one component of the rows.
[[nodiscard]] std::uint64_t digest_rows(RowRange rows, const Type& type) noexcept;

}  // namespace orrery::detail
