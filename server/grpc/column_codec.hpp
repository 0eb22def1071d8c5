#pragma once

#include <orrery/v1/types.pb.h>

#include <functional>

#include "grpc/decode_context.hpp"
#include "state/rows.hpp"

namespace orrery::server {

using WireIds = google::protobuf::RepeatedField<std::uint64_t>;
using WireColumns = google::protobuf::RepeatedPtrField<v1::Column>;

std::vector<Entity> decode_entities(const WireIds& ids);
void encode_entities(std::span<const Entity> entities, WireIds& out);

/// The number of values in all of a column's lists.
int values_in(const v1::Column& column);
/// Whether the column gives a compound field, or a part of one, as the values of a Struct.
bool fills_values(const v1::Column& column, const FieldRef& field);

/// Decodes one row's cell, but does not check an enum's number.
using CellDecoder = std::function<Scalar(int row)>;
/// Throws unless the one list that is filled, which is not `values`, suits the field. The column
/// and the context must outlive the result.
CellDecoder cell_decoder(const v1::Column& column, const FieldRef& field,
                         const DecodeContext& context);

/// Adds a column to `edit`, the edit of its whole field, and returns its number of rows. Throws
/// unless the one list that is filled suits the field.
std::size_t decode_column(const v1::Column& column, const FieldRef& field,
                          const DecodeContext& context, ValueEdit& edit);

/// Rows from `begin` up to `end`.
struct RowRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] std::span<const Entity> of(std::span<const Entity> entities) const {
    return entities.empty() ? entities : entities.subspan(begin, size());
  }
};

/// Indices into `Rows::columns`.
using ColumnIndices = std::vector<std::size_t>;

/// These encode a range that a `MessageBudget` took. A row may be too large for a message even
/// alone, and they return the columns that they left out of it for that reason.
[[nodiscard]] ColumnIndices encode_columns(const Rows& rows, RowRange range, WireColumns& out,
                                           std::size_t heading_bytes);
[[nodiscard]] ColumnIndices encode_table(std::span<const Type* const> components, const Rows& rows,
                                         RowRange range, v1::Table& out);
/// Tells the client which columns were left out.
void encode_omitted(const Rows& rows, const ColumnIndices& columns,
                    google::protobuf::RepeatedPtrField<std::string>& out);
/// The encoded size of a table's list of component names.
std::size_t names_bytes(std::span<const Type* const> components);

/// Tracks the space left in one stream message. It aims at 1 MiB, which still fits what clients
/// accept if every byte of its strings has to become U+FFFD.
class MessageBudget {
 public:
  /// Takes room for as many of the rows as fit, with their columns' names, and returns those. An
  /// empty message always takes one row.
  RowRange take(const Rows& rows, RowRange wanted, std::size_t heading_bytes, bool with_columns);

  /// An empty message has room for anything.
  [[nodiscard]] bool has_room_for(std::size_t bytes) const {
    return empty() || used_bytes_ + bytes <= mebibyte;
  }
  void add(std::size_t bytes) { used_bytes_ += bytes; }

  [[nodiscard]] bool empty() const { return used_bytes_ == 0; }
  [[nodiscard]] bool half_full() const { return used_bytes_ > mebibyte / 2; }

 private:
  std::size_t used_bytes_ = 0;
};

}  // namespace orrery::server
