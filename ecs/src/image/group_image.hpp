// Writes and reads an EntityGroup, alike for an image and for a message. The two differ only in how
// a value names its type.
#pragma once

#include <functional>
#include <optional>

#include "image/reader.hpp"
#include "image/writer.hpp"
#include "orrery/patch.hpp"
#include "world/entity_group.hpp"

namespace orrery::detail {

using WriteValue = std::function<void(const Value&)>;
/// Returns nothing for a value that is discarded.
using ReadValue = std::function<std::optional<Value>()>;

/// A message leaves out the links to entities that stay behind.
enum class OuterLinks : std::uint8_t { kept, left_out };

void write_group(ImageWriter& out, const EntityGroup& group, const WriteValue& write_value,
                 OuterLinks outer_links);
[[nodiscard]] EntityGroup read_group(ImageReader& in, const ReadValue& read_value);

[[nodiscard]] Value value_in(const Patch& patch, std::size_t row);

}  // namespace orrery::detail
