// Decodes the values of inputs, from a Struct each or from the columns of a batch.
#pragma once

#include <orrery/v1/world.pb.h>

#include "grpc/column_codec.hpp"
#include "grpc/decode_context.hpp"

namespace orrery::server {

Value decode_input(const v1::Input& input, const DecodeContext& context);

/// The length of the longest of a batch's columns and its senders.
std::size_t longest_list(const v1::InputBatch& batch);
/// The number of inputs in a batch, which has one even if it is malformed.
std::size_t batch_rows(const v1::InputBatch& batch);

/// Decodes a batch a row at a time, so that a bad value costs no other row.
class InputBatchReader {
 public:
  /// Throws if the batch is malformed as a whole. The arguments must outlive the reader.
  InputBatchReader(const v1::InputBatch& batch, const DecodeContext& context);

  [[nodiscard]] Value read(int row) const;

 private:
  /// A column, which gives a field or a part of one.
  struct Source {
    const v1::Column* column;
    FieldRef field;
    /// Null if the column fills `values`.
    CellDecoder decode_cell;
  };

  void add(const v1::Column& column, std::size_t rows);
  [[nodiscard]] Scalar read_plain(const Source& source, int row) const;
  [[nodiscard]] Scalar read_compound(std::size_t field, int row) const;

  const DecodeContext& context_;
  const Type& type_;
  /// By field. A plain field has one, and an optional one may have none.
  std::vector<std::vector<Source>> sources_;
};

}  // namespace orrery::server
