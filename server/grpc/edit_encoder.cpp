#include "grpc/edit_encoder.hpp"

#include "grpc/value_codec.hpp"

namespace orrery::server {
namespace {

/// The most that one edit carries. With the longest path, that still fits a response.
constexpr std::size_t piece_bytes = 64 << 10;

/// Returns an edit that sets the part under the edit's cursor, and moves the cursor on.
DeltaEdit take_first_part(DeltaEdit& edit) {
  DeltaEdit part{DeltaEdit::Kind::set, edit.path, **edit.first};
  part.path.push_back(edit.first->step());
  edit.first->advance_to(edit.first->index() + 1);
  --edit.count;
  return part;
}

}  // namespace

bool EditEncoder::encode(MessageBudget& room, const std::function<v1::FieldEdits&()>& add) {
  constexpr std::size_t ids_and_framing_bytes = 48;
  const std::string field = cell_.field.full_name();
  v1::FieldEdits* out = nullptr;
  while (start_next()) {
    const std::size_t heading = out == nullptr ? field.size() + ids_and_framing_bytes : 0;
    if (!room.has_room_for(heading + edit_bytes(started_.back().path) + piece_bytes)) return false;
    if (out == nullptr) {
      out = &add();
      out->set_entity(cell_.entity.id());
      out->set_target(cell_.target.id());
      out->set_field(field);
    }
    v1::Edit& piece = *out->add_edits();
    encode_piece(piece);
    room.add(heading + piece.ByteSizeLong() + 4);
  }
  return true;
}

bool EditEncoder::start_next() {
  if (started_.empty()) {
    if (next_ == cell_.edits->size()) return false;
    started_.push_back((*cell_.edits)[next_++]);
  }
  if (started_.back().kind == DeltaEdit::Kind::set_each) {
    DeltaEdit part = take_first_part(started_.back());
    if (started_.back().count == 0) started_.pop_back();
    started_.push_back(std::move(part));
  }
  return true;
}

void EditEncoder::encode_piece(v1::Edit& out) {
  for (const std::string& step : started_.back().path) out.add_path(step);
  if (started_.back().kind == DeltaEdit::Kind::erase) {
    out.set_erase(true);
    started_.pop_back();
  } else if (started_.back().kind == DeltaEdit::Kind::splice) {
    encode_splice(out);
  } else {
    text_.empty() ? encode_set(out) : encode_text(out);
  }
}

void EditEncoder::encode_set(v1::Edit& out) {
  DeltaEdit& edit = started_.back();
  if (!is_larger_on_wire(edit.value, piece_bytes)) {
    encode_value(edit.value, *out.mutable_set());
    return started_.pop_back();
  }
  while (edit.value.shape().kind() == Shape::Kind::optional) edit.value = edit.value[0];
  const Shape::Kind kind = edit.value.shape().kind();
  if (kind == Shape::Kind::scalar) {
    encode_value(edit.value, *out.mutable_set());
    return text_.swap(*out.mutable_set()->mutable_string_value());
  }
  if (kind == Shape::Kind::array || kind == Shape::Kind::list) {
    out.mutable_set()->mutable_list_value();
    edit.kind = DeltaEdit::Kind::splice;
  } else {
    out.mutable_set()->mutable_struct_value();
    edit.kind = DeltaEdit::Kind::set_each;
  }
  edit.first.emplace(edit.value);
  edit.count = edit.value.size();
}

void EditEncoder::encode_splice(v1::Edit& out) {
  DeltaEdit& edit = started_.back();
  PartCursor& cursor = *edit.first;
  v1::Edit::Splice& splice = *out.mutable_splice();
  splice.set_index(static_cast<std::uint32_t>(cursor.index()));
  splice.set_remove(static_cast<std::uint32_t>(std::exchange(edit.removed, 0)));
  for (std::size_t bytes = 0; edit.count != 0; --edit.count) {
    const PackedView element = *cursor;
    if (bytes > piece_bytes || is_larger_on_wire(element, piece_bytes - bytes)) break;
    google::protobuf::Value& inserted = *splice.add_insert();
    encode_value(element, inserted);
    bytes += 2 + inserted.ByteSizeLong();
    cursor.advance_to(cursor.index() + 1);
  }
  // An element that is too large for a piece gets a place, and is then set like any large value.
  std::optional<DeltaEdit> large;
  if (edit.count != 0 && splice.insert().empty()) {
    splice.add_insert()->set_null_value(google::protobuf::NULL_VALUE);
    large = take_first_part(edit);
  }
  if (edit.count == 0) started_.pop_back();
  if (large) started_.push_back(std::move(*large));
}

void EditEncoder::encode_text(v1::Edit& out) {
  std::size_t end = std::min(text_.size(), text_sent_ + piece_bytes);
  // Each piece must be valid UTF-8, so none starts with a continuation byte.
  while (end < text_.size() && (static_cast<unsigned char>(text_[end]) & 0xC0) == 0x80) ++end;
  out.set_append(text_.substr(text_sent_, end - text_sent_));
  text_sent_ = end;
  if (end < text_.size()) return;
  text_ = {};
  text_sent_ = 0;
  started_.pop_back();
}

std::vector<CellEdits> defer_compound_values(const QueryCopy::Table& table, std::size_t row,
                                             ColumnIndices& left_out, v1::Table& out) {
  /// The edits point into the value, so the two share an owner.
  struct Whole {
    Packed value;
    DeltaEdits edits;
  };
  std::vector<CellEdits> deferred;
  std::erase_if(left_out, [&](std::size_t column) {
    const FieldRef& field = table.rows.fields[column];
    if (field.shape().type() != FieldType::compound) return false;
    const Packed& value = table.rows.columns[column].as<Packed>()[row];
    if (!can_be_edited({field.shape(), value})) return false;
    v1::Column& placeholder = *out.add_columns();
    placeholder.set_field(field.full_name());
    placeholder.add_values()->set_null_value(google::protobuf::NULL_VALUE);

    const auto whole = std::make_shared<Whole>(Whole{value});
    whole->edits.push_back({DeltaEdit::Kind::set, {}, {field.shape(), whole->value}});
    deferred.push_back({table.entity(row), table.target(row), field, {whole, &whole->edits}});
    return true;
  });
  return deferred;
}

}  // namespace orrery::server
