#pragma once

#include <orrery/v1/world.pb.h>

#include <functional>
#include <string>
#include <vector>

#include "grpc/column_codec.hpp"
#include "views/delta.hpp"

namespace orrery::server {

/// Encodes the edits of one cell, over as many responses as they take. An edit that is too large
/// becomes several: one that sets an empty value, and others that fill it.
class EditEncoder {
 public:
  explicit EditEncoder(CellEdits cell) : cell_(std::move(cell)) {}

  /// Encodes the edits that fit, into the message that `add` makes. Returns whether that was all.
  bool encode(MessageBudget& room, const std::function<v1::FieldEdits&()>& add);

 private:
  /// Puts the edit that comes next at the end of `started_`. Returns false if there is none.
  bool start_next();
  /// Encodes that edit, or as much of it as makes one piece.
  void encode_piece(v1::Edit& out);
  void encode_set(v1::Edit& out);
  void encode_splice(v1::Edit& out);
  void encode_text(v1::Edit& out);

  CellEdits cell_;
  /// The index of the first of the cell's edits that has not been started.
  std::size_t next_ = 0;
  /// What is left of the started edit. The last of these comes first.
  DeltaEdits started_;
  /// A long string that is being sent, and how much of it has been.
  std::string text_;
  std::size_t text_sent_ = 0;
};

/// Sends null for each compound value that `encode_table` left out of a row, takes its column off
/// the list, and returns the edits that build those values.
std::vector<CellEdits> defer_compound_values(const QueryCopy::Table& table, std::size_t row,
                                             ColumnIndices& left_out, v1::Table& out);

}  // namespace orrery::server
