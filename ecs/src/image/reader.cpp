#include "image/reader.hpp"

#include <algorithm>

#include "schema/cell.hpp"
#include "schema/errors.hpp"

namespace orrery::host {

ImageStream stream_of(std::span<const std::byte> image) {
  return {image.size(), [image](std::span<std::byte> to) mutable {
            std::ranges::copy(image.first(to.size()), to.begin());
            image = image.subspan(to.size());
          }};
}

}  // namespace orrery::host

namespace orrery::detail {

void require_well_formed(bool holds, const char* flaw) {
  if (!holds) throw invalid_argument(std::string("the stored world is malformed: ") + flaw);
}

void ImageReader::require_left(std::uint64_t bytes) const {
  require_well_formed(bytes <= left_, "it ends too soon");
}

void ImageReader::read(void* to, std::size_t bytes) {
  constexpr std::size_t window_bytes = 4096;
  require_left(bytes);
  for (std::span rest(static_cast<std::byte*>(to), bytes); !rest.empty();) {
    if (window_at_ == window_.size()) {
      if (rest.size() >= window_bytes) {
        left_ -= rest.size();
        return stream_.read(rest);
      }
      window_.resize(std::min<std::uint64_t>(window_bytes, left_));
      window_at_ = 0;
      stream_.read(window_);
    }
    const std::size_t taken = std::min(rest.size(), window_.size() - window_at_);
    std::copy_n(&window_[window_at_], taken, rest.begin());
    window_at_ += taken;
    left_ -= taken;
    rest = rest.subspan(taken);
  }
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
