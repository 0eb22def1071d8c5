#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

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
  /// For each stored field, the index of the target's field that receives it, if there is one.
  std::vector<std::optional<std::size_t>> fields{};
  /// Whether the target has exactly the stored fields, in the same order.
  bool unchanged = false;
  /// The data that would be lost without an App::discard. It is an error only if the image holds
  /// values of the type.
  std::vector<std::string> losses{};
};

/// Matches an image's types and fields to the world's by name, and converts the stored values.
class Migration {
 public:
  /// Defines any stored type that the world lacks, so that its data is kept.
  Migration(WorldCore& core, const MigrationHints& migration_hints, std::vector<StoredType> stored);

  [[nodiscard]] std::span<const TypeMapping> mappings() const { return mappings_; }
  /// Reads a type's number from the image, and returns that type's mapping.
  [[nodiscard]] const TypeMapping& mapping(ImageReader& reader) const;
  /// Reads a column for each stored field, and returns the columns as a patch of the target type,
  /// or nothing if there is no target. If `given` is not empty, the patch has only the fields that
  /// it marks.
  [[nodiscard]] std::optional<Patch> read(ImageReader& reader, const TypeMapping& mapping,
                                          std::size_t rows,
                                          std::span<const std::uint8_t> given = {});

  /// Throws if any value read so far would be lost, naming the losses. Otherwise returns the notes
  /// on what was migrated.
  [[nodiscard]] std::vector<std::string> finish() const;

 private:
  /// Returns each stored type's name after renames. The name is empty for a type that a renamed one
  /// replaces.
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
