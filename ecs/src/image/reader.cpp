#include "image/reader.hpp"

#include <algorithm>
#include <utility>

#include "schema/cell.hpp"
#include "schema/errors.hpp"

namespace orrery::host {

ImageStream stream_of(std::span<const std::byte> image) {
  return {.size = image.size(), .read = {}, .pieces = {image}};
}

ImageStream stream_of(const BorrowedImage& image) {
  ImageStream stream{.read = {}, .pieces = image.pieces};
  for (const std::span<const std::byte> piece : image.pieces) stream.size += piece.size();
  return stream;
}

}  // namespace orrery::host

namespace orrery::detail {
namespace {

constexpr std::size_t read_buffer_bytes = 4096;

}  // namespace

void require_well_formed(bool holds, const char* flaw) {
  if (!holds) throw Malformed(flaw);
}

void ImageReader::require_left(std::uint64_t bytes) const {
  require_well_formed(bytes <= left_, "it ends too soon");
}

void ImageReader::refill_window() {
  if (!stream_.read) {
    window_ = stream_.pieces[next_piece_++];
    return;
  }
  buffer_.resize(std::min<std::uint64_t>(read_buffer_bytes, left_));
  stream_.read(buffer_);
  window_ = buffer_;
}

std::span<const std::byte> ImageReader::take_from_window(std::size_t bytes) {
  left_ -= bytes;
  return std::exchange(window_, window_.subspan(bytes)).first(bytes);
}

void ImageReader::read(void* to, std::size_t bytes) {
  require_left(bytes);
  for (std::span rest(static_cast<std::byte*>(to), bytes); !rest.empty();) {
    if (window_.empty() && stream_.read && rest.size() >= read_buffer_bytes) {
      left_ -= rest.size();
      return stream_.read(rest);
    }
    if (window_.empty()) refill_window();
    const std::size_t taken = std::min(rest.size(), window_.size());
    std::ranges::copy(take_from_window(taken), rest.begin());
    rest = rest.subspan(taken);
  }
}

std::span<const std::byte> ImageReader::borrow(std::size_t bytes) {
  require_left(bytes);
  if (stream_.read || bytes == 0) return {};
  if (window_.empty()) refill_window();
  return take_from_window(bytes <= window_.size() ? bytes : 0);
}

std::size_t ImageReader::count(std::size_t min_bytes) {
  const std::size_t count = get<std::uint32_t>();
  require_left(count * min_bytes);
  return count;
}

std::string ImageReader::text() {
  std::string text(count(1), '\0');
  read(text.data(), text.size());
  return text;
}

void ImageReader::cells(FieldType type, std::byte* to, std::size_t rows) {
  read(to, rows * bytes_of(type));
  if (type != FieldType::boolean) return;
  for (std::byte& cell : std::span(to, rows)) cell = cell == std::byte{} ? cell : std::byte{1};
}

Column ImageReader::column(const Shape& shape, std::size_t rows) {
  const FieldType type = shape.type();
  require_left(rows * (owns_memory(type) ? sizeof(std::uint32_t) : bytes_of(type)));
  Column column(type, rows);
  if (type == FieldType::string) {
    for (std::string& value : column.as<std::string>()) value = text();
  } else if (type == FieldType::bytes) {
    for (Bytes& value : column.as<Bytes>()) value = array<std::byte>(count(1));
  } else if (type == FieldType::compound) {
    for (Packed& value : column.as<Packed>()) {
      value.bytes = array<std::byte>(count(1));
      require_well_formed(is_packed(shape, value.bytes), "a value does not fit its field");
    }
  } else {
    cells(type, static_cast<std::byte*>(column.data(type)), rows);
  }
  return column;
}

Shape ImageReader::scalar_shape(FieldType type) {
  const auto kind = format() == host::Format::v1 ? Enum::Kind{} : get<Enum::Kind>();
  if (kind == Enum::Kind{}) return type;
  Enum names{text(), kind, std::vector<Enum::Member>(count(12))};
  for (Enum::Member& member : names.members) member = {text(), get<std::int64_t>()};
  return Shape::of_enum(type, std::move(names));
}

Shape ImageReader::shape(std::size_t depth) {
  require_well_formed(depth <= max_nesting, "a field is nested too deep");
  const auto type = get<FieldType>();
  require_well_formed(type >= FieldType::boolean && type <= FieldType::compound,
                      "a field is of no known type");
  if (type != FieldType::compound) return scalar_shape(type);
  const auto kind = get<Shape::Kind>();
  if (kind == Shape::Kind::structure) return Shape::structure(fields(depth + 1));
  if (kind == Shape::Kind::list) return Shape::list(shape(depth + 1));
  if (kind == Shape::Kind::optional) return Shape::optional(shape(depth + 1));
  if (kind == Shape::Kind::array) {
    const std::size_t length = get<std::uint32_t>();
    return Shape::array(shape(depth + 1), length);
  }
  require_well_formed(kind == Shape::Kind::map, "a field is of no known type");
  Shape key = shape(depth + 1);
  return Shape::map(std::move(key), shape(depth + 1));
}

std::vector<Field> ImageReader::fields(std::size_t depth) {
  std::vector<Field> fields;
  for (std::size_t left = count(6); left > 0; --left) {
    Field& field = fields.emplace_back(Field{text()});
    field.shape = shape(depth);
    field.default_value = column(field.shape, 1).at(0);
  }
  return fields;
}

Schema ImageReader::schema() {
  Schema schema{.name = text(), .kind = get<Kind>(), .fields = fields(), .cascade = flag()};
  schema.reply_fields = fields();
  return schema;
}

}  // namespace orrery::detail
