#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/schema.hpp"

namespace orrery {
namespace detail {

class Layout;

/// The size, alignment and field offsets of a C++ struct.
struct StructLayout {
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::vector<std::uint32_t> offsets;

  friend bool operator==(const StructLayout&, const StructLayout&) = default;
};

/// A schema together with its struct layouts. A layout of size 0 means that no C++ struct is given.
struct TypeDefinition {
  Schema schema;
  StructLayout struct_layout;
  StructLayout reply_struct_layout;
  /// The struct's name with its namespaces, which tells two structs of one short name apart.
  std::string struct_name{};
};

}  // namespace detail

/// A schema that a world has registered. It never changes, so any thread may read it, and it keeps
/// its address for the world's life.
class Type : public std::enable_shared_from_this<Type> {
 public:
  Type(const detail::TypeDefinition& definition, std::uint32_t id, std::string plugin);
  Type(const Type&) = delete;
  Type& operator=(const Type&) = delete;
  ~Type();

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const std::string& name() const { return schema_.name; }
  [[nodiscard]] Kind kind() const { return schema_.kind; }
  [[nodiscard]] std::span<const Field> fields() const { return schema_.fields; }
  /// The type's index in World::types().
  [[nodiscard]] std::uint32_t id() const { return id_; }
  /// The plugin that first named the type, or an empty string.
  [[nodiscard]] const std::string& plugin() const { return plugin_; }
  /// The type of an event's reply, or null.
  [[nodiscard]] const Type* reply() const { return reply_.get(); }

  [[nodiscard]] std::optional<std::size_t> find_field_index(std::string_view name) const;
  /// Acts as find_field_index, but throws for an unknown name, and suggests a near match.
  [[nodiscard]] std::size_t field_index(std::string_view name) const;

  [[nodiscard]] const detail::Layout& layout() const { return *layout_; }

 private:
  Schema schema_;
  std::uint32_t id_;
  std::string plugin_;
  std::vector<std::uint32_t> fields_by_name_;
  std::unique_ptr<const detail::Layout> layout_;
  std::shared_ptr<const Type> reply_;
};

/// One field of one type.
struct FieldRef {
  const Type* type = nullptr;
  std::size_t index = 0;

  [[nodiscard]] const Field& field() const { return type->fields()[index]; }
  friend bool operator==(FieldRef, FieldRef) = default;
};

}  // namespace orrery
