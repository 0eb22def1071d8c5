// Parameters for each_chunk, which works on fields as spans. Taking a writable span marks all of
// its rows as changed.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

#include "orrery/detail/typed_param.hpp"

namespace orrery {
namespace detail {

/// Returns the address of a table component's field in the first row of `iter`. Throws unless the
/// field's type is `expected`. The field of a whole component is copied into an array, which
/// `return_columns` writes back.
[[nodiscard]] void* column_start(Storage& storage, const IterContext& iter, const FieldRef& field,
                                 FieldType expected, bool writes);
/// Returns the address of a whole component in the first row of `iter`.
[[nodiscard]] void* whole_rows_start(Storage& storage, const IterContext& iter, const Type& type,
                                     bool writes);
void return_columns(const IterContext& iter) noexcept;
[[nodiscard]] std::size_t field_at_offset(const Type& type, std::size_t offset);

}  // namespace detail

/// Gives the fields of the table component T as spans over a range of rows. A const T is read-only.
template <class T>
class Columns {
  using Bare = std::remove_const_t<T>;
  static_assert(detail::HasRole<Bare, detail::Role::component>,
                "only a table component has columns");

  template <class V>
  using Span = std::span<std::conditional_t<std::is_const_v<T>, const V, V>>;

 public:
  Columns(detail::Storage& storage, const Type& type, const detail::IterContext& iter)
      : storage_(&storage), type_(&type), iter_(&iter) {}

  [[nodiscard]] std::size_t size() const { return iter_->end - iter_->begin; }

  /// Selects a field by the member pointers that lead to it, as in
  /// `field(&Transform::position, &Vec3::x)`. An enum comes as its underlying type.
  template <class First, class... Rest>
  [[nodiscard]] auto field(First Bare::* first, Rest... rest) const {
    const Bare prototype{};
    const auto& leaf = ((prototype.*first).*....*rest);
    using L = std::remove_cvref_t<decltype(leaf)>;
    static_assert(detail::Leaf<L> && !detail::OwnsMemory<L>,
                  "go on to one field, as in field(&Transform::position, &Vec3::x), or use rows()");
    const auto offset =
        reinterpret_cast<const char*>(&leaf) - reinterpret_cast<const char*>(&prototype);
    return span<detail::ScalarOf<L>>(detail::field_at_offset(*type_, offset));
  }
  /// Selects a field by name, as in `field<float>("slots.0")`.
  template <class V>
  [[nodiscard]] Span<V> field(std::string_view name) const {
    return span<V>(type_->field_index(name));
  }
  /// The structs themselves, of a component that is stored whole. Do not write it through `field`
  /// as well, whose span is then a copy.
  [[nodiscard]] std::span<T> rows() const {
    static_assert(detail::StoredWhole<Bare>, "this component is stored by field; use field()");
    void* const start = detail::whole_rows_start(*storage_, *iter_, *type_, !std::is_const_v<T>);
    return {static_cast<T*>(start), size()};
  }

 private:
  template <class V>
  [[nodiscard]] Span<V> span(std::size_t index) const {
    void* const start = detail::column_start(*storage_, *iter_, {type_, index},
                                             detail::field_type_of<V>(), !std::is_const_v<T>);
    return {static_cast<V*>(start), size()};
  }

  detail::Storage* storage_;
  const Type* type_;
  const detail::IterContext* iter_;
};

/// A range of rows whose fields are accessed by name, such as "Transform.position.x". The system
/// must have declared the types with `reads` or `writes`.
class Rows {
 public:
  Rows(const detail::Signature& signature, const detail::IterContext& iter)
      : signature_(&signature), iter_(&iter) {}

  [[nodiscard]] std::size_t size() const { return iter_->end - iter_->begin; }
  [[nodiscard]] std::span<const Entity> entities() const {
    return {iter_->chunk->entities() + iter_->begin, size()};
  }

  /// Returns the values of a table component's field. V is the field's alternative of Scalar.
  template <class V>
  [[nodiscard]] std::span<const V> read(std::string_view field) const {
    return {static_cast<const V*>(start(field, detail::field_type_of<V>(), false)), size()};
  }
  template <class V>
  [[nodiscard]] std::span<V> write(std::string_view field) const {
    return {static_cast<V*>(start(field, detail::field_type_of<V>(), true)), size()};
  }

  /// Returns one row's value of a field of a table or sparse component, or of a part of the field.
  [[nodiscard]] Scalar get(std::string_view field, std::size_t row) const;
  void set(std::string_view field, std::size_t row, const Scalar& value) const;
  /// The value of a resource's field.
  [[nodiscard]] Scalar get(std::string_view field) const { return get(field, no_row); }
  void set(std::string_view field, const Scalar& value) const { set(field, no_row, value); }

 private:
  static constexpr auto no_row = static_cast<std::size_t>(-1);

  [[nodiscard]] FieldRef declared(std::string_view path, bool writes) const;
  [[nodiscard]] void* start(std::string_view field, FieldType expected, bool writes) const;

  const detail::Signature* signature_;
  const detail::IterContext* iter_;
};

namespace detail {

/// The Fetch of a Param that lends columns, which it returns even if the callable throws.
template <class P>
struct ColumnFetch : ReadOnlyFetch {
  ColumnFetch(const StateOf<P>& param, const IterContext& rows)
      : value(P::view(param, rows)), iter(rows) {}
  ColumnFetch(const ColumnFetch&) = delete;
  ColumnFetch& operator=(const ColumnFetch&) = delete;
  ~ColumnFetch() { return_columns(iter); }

  auto& load(void* const* /*columns*/, std::size_t /*row*/) { return value; }

  typename P::View value;
  const IterContext& iter;
};

template <class T>
struct Param<Columns<T>> : RowParam<T, false> {
  static constexpr unsigned call_sites = in_each_chunk;
  using View = Columns<T>;
  using Fetch = ColumnFetch<Param>;

  [[nodiscard]] static View view(const BoundType& param, const IterContext& iter) {
    return {*param.storage, *param.type, iter};
  }
};

template <>
struct Param<Rows> : ParamBase {
  static constexpr unsigned call_sites = in_each_chunk;
  using View = Rows;
  using Fetch = ColumnFetch<Param>;

  explicit Param(Signature& declared) : signature(&declared) {}
  [[nodiscard]] static View view(const Param& param, const IterContext& iter) {
    return {*param.signature, iter};
  }

  const Signature* signature;
};

}  // namespace detail
}  // namespace orrery
