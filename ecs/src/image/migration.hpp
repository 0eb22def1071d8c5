// Matches stored types and fields to a world's own, by name.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "image/reader.hpp"
#include "schedule/app_state.hpp"

namespace orrery::detail {

struct StoredType {
  Schema schema;
  std::string plugin;
  bool has_values = false;
};

/// Where a stored type's values go.
struct TypeMapping {
  Schema stored;
  /// Null if they go nowhere.
  const Type* target = nullptr;
  /// For each stored field, the target's that takes it.
  std::vector<std::optional<std::size_t>> fields{};
  /// The target has these very fields, in this order.
  bool unchanged = false;
  /// What would be lost without leave, if there are any values.
  std::vector<std::string> losses{};
};

class Migration {
 public:
  /// Defines those of the stored types that the world lacks, so that their data is kept.
  Migration(WorldCore& core, const MigrationHints& migration_hints, std::vector<StoredType> stored);

  [[nodiscard]] std::span<const TypeMapping> mappings() const { return mappings_; }
  /// Reads a type's number.
  [[nodiscard]] const TypeMapping& mapping(ImageReader& reader) const;
  /// Reads a column for each stored field, and gives them as the target has them, if there is one.
  /// With `given`, only the stored fields that it marks.
  [[nodiscard]] std::optional<Patch> read(ImageReader& reader, const TypeMapping& mapping,
                                          std::size_t rows,
                                          std::span<const std::uint8_t> given = {});

  /// Throws, naming all that the values read so far would lose. Otherwise says what was done.
  [[nodiscard]] std::vector<std::string> finish() const;

 private:
  /// Empty for one that is replaced by another.
  [[nodiscard]] std::vector<std::string> new_type_names(std::span<const StoredType> stored);
  [[nodiscard]] std::vector<std::string> new_field_paths(const TypeMapping& mapping) const;
  [[nodiscard]] bool may_discard(std::string_view path) const;
  void match_type(TypeMapping& mapping, const std::string& name, const std::string& plugin);
  void match_fields(TypeMapping& mapping);
  void record_loss(TypeMapping& mapping, const std::string& path, const std::string& why);

  WorldCore& core_;
  const MigrationHints& migration_hints_;
  std::vector<TypeMapping> mappings_;
  std::vector<std::string> notes_;
  std::set<std::string> losses_;
};

}  // namespace orrery::detail
