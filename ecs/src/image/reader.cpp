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

Column ImageReader::column(FieldType type, std::size_t rows) {
  require_left(rows * (owns_memory(type) ? sizeof(std::uint32_t) : bytes_of(type)));
  Column column(type, rows);
  if (type == FieldType::string) {
    for (std::string& value : column.as<std::string>()) value = text();
  } else if (type == FieldType::bytes) {
    for (Bytes& value : column.as<Bytes>()) value = array<std::byte>(count(1));
  } else {
    cells(type, static_cast<std::byte*>(column.data(type)), rows);
  }
  return column;
}

std::vector<Field> ImageReader::fields() {
  std::vector<Field> fields(count(6));
  for (Field& field : fields) {
    field.name = text();
    const auto type = get<FieldType>();
    require_well_formed(type >= FieldType::boolean && type <= FieldType::bytes,
                        "a field is of no known type");
    field.default_value = column(type, 1).at(0);
  }
  return fields;
}

Schema ImageReader::schema() {
  Schema schema{.name = text(), .kind = get<Kind>(), .fields = fields(), .cascade = flag()};
  schema.reply_fields = fields();
  return schema;
}

}  // namespace orrery::detail
