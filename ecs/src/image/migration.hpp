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
struct Route {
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
  Migration(Core& core, const Declarations& declarations, std::vector<StoredType> stored);

  [[nodiscard]] std::span<const Route> routes() const { return routes_; }
  /// Reads a type's number.
  [[nodiscard]] const Route& route(ImageReader& reader) const;
  /// Reads a column for each stored field, and gives them as the target has them, if there is one.
  /// With `given`, only the stored fields that it marks.
  [[nodiscard]] std::optional<Patch> read(ImageReader& reader, const Route& route, std::size_t rows,
                                          std::span<const std::uint8_t> given = {});

  /// Throws, naming all that the values read so far would lose. Otherwise says what was done.
  [[nodiscard]] std::vector<std::string> finish() const;

 private:
  /// Empty for one that is replaced by another.
  [[nodiscard]] std::vector<std::string> new_type_names(std::span<const StoredType> stored);
  [[nodiscard]] std::vector<std::string> new_field_paths(const Route& route) const;
  [[nodiscard]] bool may_discard(std::string_view path) const;
  void place(Route& route, const std::string& name, const std::string& plugin);
  void match_fields(Route& route);
  void lose(Route& route, const std::string& path, const std::string& why);

  Core& core_;
  const Declarations& declarations_;
  std::vector<Route> routes_;
  std::vector<std::string> notes_;
  std::set<std::string> losses_;
};

}  // namespace orrery::detail
