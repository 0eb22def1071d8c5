#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/path.hpp"
#include "orrery/schema.hpp"

namespace orrery {
namespace detail {

class Layout;
class NativeCodec;

/// The size, alignment and field offsets of a C++ struct.
struct StructLayout {
  std::size_t size = 0;
  std::size_t alignment = 1;
  /// These have an entry for each of Type::fields(). Only a compound field of a real C++ struct has
  /// a codec. Without one, such a field is held as a Packed.
  std::vector<std::uint32_t> offsets;
  std::vector<std::shared_ptr<const NativeCodec>> codecs;
  /// Whether a chunk holds the structs themselves, in one column.
  bool whole = false;

  friend bool operator==(const StructLayout& a, const StructLayout& b);
};

/// A schema together with its struct layouts. A layout of size 0 means that no C++ struct is given.
struct TypeDefinition {
  Schema schema;
  StructLayout struct_layout;
  StructLayout reply_struct_layout;
  /// The struct's name with its namespaces, which tells two structs of one short name apart.
  std::string struct_name{};
  /// Keeps the code of the struct's containers loaded.
  std::shared_ptr<const void> code{};
};

}  // namespace detail

struct FieldRef;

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
  /// The fields that Value, Patch and Column number: the schema's, with each array spelled out, as
  /// in "slots.0.count", unless that would make more than 1,024 of them.
  [[nodiscard]] std::span<const Field> fields() const { return fields_; }
  /// The type's index in World::types().
  [[nodiscard]] std::uint32_t id() const { return id_; }
  /// The plugin that first named the type, or an empty string.
  [[nodiscard]] const std::string& plugin() const { return plugin_; }
  /// The type of an event's reply, or null.
  [[nodiscard]] const Type* reply() const { return reply_.get(); }

  [[nodiscard]] std::optional<std::size_t> find_field_index(std::string_view name) const;
  /// Acts as find_field_index, but throws for an unknown name, and suggests a near match.
  [[nodiscard]] std::size_t field_index(std::string_view name) const;
  /// Finds a field, or a part of a compound one, such as "slots.3.count". Throws if there is none.
  [[nodiscard]] FieldRef field(std::string_view path) const;

  [[nodiscard]] const detail::Layout& layout() const { return *layout_; }

 private:
  /// Declared first, so that the code outlives the values that need it.
  std::shared_ptr<const void> code_;
  Schema schema_;
  std::vector<Field> fields_;
  std::uint32_t id_;
  std::string plugin_;
  std::vector<std::uint32_t> fields_by_name_;
  std::unique_ptr<const detail::Layout> layout_;
  std::shared_ptr<const Type> reply_;
};

/// One field of one type, or a part of a compound field.
struct FieldRef {
  const Type* type = nullptr;
  std::size_t index = 0;
  Path path{};

  [[nodiscard]] const Field& field() const { return type->fields()[index]; }
  /// The shape of what is named, which is an optional if a value may lack it.
  [[nodiscard]] const Shape& shape() const { return path.empty() ? field().shape : path.shape(); }
  /// The name with the type's, as in "Bag.slots.3.count".
  [[nodiscard]] std::string full_name() const;

  friend bool operator==(const FieldRef&, const FieldRef&) = default;
};

}  // namespace orrery
