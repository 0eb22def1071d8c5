// The entities of a region lie all over memory, and fetching one's fields costs some fifty times
// what passing over it does. So the pass that finds them copies their fields as it goes.
#pragma once

#include <cstdint>
#include <orrery/host/chunk_view.hpp>
#include <span>
#include <vector>

#include "simulation/capture.hpp"

namespace orrery::server {

/// Some entities, and a copy of some fields of their table components.
class Sheet {
 public:
  /// Empties it, but keeps its memory if it can. The parts are of table components.
  void reset(std::span<const QueryRead::Part> parts);
  void append(const host::ChunkView& window, std::span<const std::uint32_t> rows);
  /// Becomes those rows of another sheet, which has the same parts.
  void assign(const Sheet& from, std::span<const std::uint32_t> rows);
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(entities_.size()); }

 private:
  friend class SheetReader;

  struct Copy {
    QueryRead::Part part;
    std::vector<std::uint8_t> present;
    std::vector<Column> columns;
  };

  std::vector<Entity> entities_;
  std::vector<Copy> copies_;
};

/// Reads from sheets that have the same parts, and sparse components from the world. It takes
/// tickets in place of handles.
class SheetReader final : public FieldReader {
 public:
  SheetReader(const World& world, std::vector<const Sheet*> sheets)
      : FieldReader(world), sheets_(std::move(sheets)) {}

  [[nodiscard]] static Entity ticket(std::uint32_t sheet, std::uint32_t row) {
    return {row, sheet};
  }
  [[nodiscard]] Entity entity_of(Entity ticket) const {
    return sheets_[ticket.generation()]->entities_[ticket.index()];
  }

  [[nodiscard]] bool has(Entity ticket, const Type& type) const override;
  [[nodiscard]] Column gather(std::span<const Entity> tickets, FieldRef field) const override;
  void redeem(std::span<Entity> tickets) const override;

 private:
  [[nodiscard]] std::size_t copy_of(const Type& type) const;

  std::vector<const Sheet*> sheets_;
};

}  // namespace orrery::server
