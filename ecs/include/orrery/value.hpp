#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/detail/type_key.hpp"
#include "orrery/type.hpp"

namespace orrery {

/// A whole value of a type that is known only at run time. It may outlive its world.
class Value {
 public:
  /// Makes a value with the type's defaults.
  explicit Value(const Type& type);
  Value(const Type& type, const void* record);
  Value(const Value& other) : Value(*other.type_, other.record_) {}
  Value(Value&& other) noexcept;
  Value& operator=(Value other) noexcept;
  ~Value();

  [[nodiscard]] const Type& type() const { return *type_; }
  [[nodiscard]] Scalar get(std::size_t field) const;
  /// Throws unless the scalar has exactly the field's type.
  void set(std::size_t field, const Scalar& scalar);
  /// Read and write a field or a part of one, such as "slots.3.count", as Path does.
  [[nodiscard]] Scalar get(std::string_view path) const;
  void set(std::string_view path, const Scalar& scalar);

  /// Returns the value as a struct. Throws unless T has the same fields.
  template <class T>
  [[nodiscard]] T as() const {
    require_fields_of(detail::define_struct(detail::descriptor_of<T>));
    return detail::copy_of(*static_cast<const T*>(record_));
  }

  [[nodiscard]] void* record() { return record_; }
  [[nodiscard]] const void* record() const { return record_; }

 private:
  void require_fields_of(const detail::TypeDefinition& definition) const;

  std::shared_ptr<const Type> type_;
  void* record_;
};

/// A named set of components with starting values.
struct Bundle {
  std::string name;
  std::vector<Value> components;
};

}  // namespace orrery
