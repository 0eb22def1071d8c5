#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "image/column_migration.hpp"
#include "image/reader.hpp"
#include "schedule/app_state.hpp"

namespace orrery::detail {

/// A type as an image describes it.
struct StoredType {
  Schema schema;
  std::string plugin;
  bool has_values = false;
};

/// Maps a stored type and its fields to the type that receives their values.
struct TypeMapping {
  Schema stored;
  /// The stored fields, flattened. The image has a column for each.
  std::vector<Field> columns{};
  /// Null if the stored values are dropped.
  const Type* target = nullptr;
  /// Set if there is a target.
  std::unique_ptr<FieldMatcher> fields{};
  /// Whether the target has exactly the stored fields, in the same order, and no value changes.
  bool unchanged = false;
  /// Why there is no target, if that is a loss. It counts only if the image holds values of the
  /// type.
  std::unique_ptr<PossibleLoss> loss{};
};

/// Matches an image's types and fields to the world's by name, and converts the stored values.
class Migration {
 public:
  /// Defines any stored type that the world lacks, so that its data is kept.
  Migration(WorldCore& core, const MigrationHints& migration_hints, host::Format format,
            std::vector<StoredType> stored);

  [[nodiscard]] std::span<const TypeMapping> mappings() const { return mappings_; }
  /// Reads a type's number from the image, and returns that type's mapping.
  [[nodiscard]] const TypeMapping& mapping(ImageReader& reader) const;
  /// Reads a column for each stored field, and returns the columns as a patch of the target type,
  /// or nothing if there is no target. The patch has only the fields that are `given`.
  [[nodiscard]] std::optional<Patch> read(ImageReader& reader, const TypeMapping& mapping,
                                          std::size_t rows, GivenFields given = {});

  /// Throws if any value read so far would be lost, naming the losses. Otherwise returns the notes
  /// on what was migrated.
  [[nodiscard]] std::vector<std::string> finish() const { return report_.finish(); }

 private:
  /// Returns each stored type's name after renames. The name is empty for a type that a renamed one
  /// replaces.
  [[nodiscard]] std::vector<std::string> new_type_names(std::span<const StoredType> stored);
  void report_unmatched_renames(std::span<const StoredType> stored);
  void match_type(TypeMapping& mapping, const std::string& name, const std::string& plugin);

  WorldCore& core_;
  MigrationReport report_;
  std::vector<TypeMapping> mappings_;
};

}  // namespace orrery::detail
