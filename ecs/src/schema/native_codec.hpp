#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "orrery/detail/native_type.hpp"
#include "orrery/path.hpp"

namespace orrery::detail {

/// Converts the objects of one C++ type to and from packed bytes, and manages the memory that they
/// own. It is the only code that knows how a game's containers are laid out.
class NativeCodec {
 public:
  /// A member or an element, and its offset in the object.
  struct Part {
    std::shared_ptr<const NativeCodec> codec;
    std::size_t offset = 0;
  };

  /// Throws if the type cannot be stored.
  explicit NativeCodec(const NativeType& native);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t size() const { return native_.size; }
  /// Whether an object's bytes are its packed form already.
  [[nodiscard]] bool is_flat() const { return flat_; }
  [[nodiscard]] bool owns_memory() const { return owns_memory_; }
  /// Follows dotted members and indices, which must exist.
  [[nodiscard]] Part find(std::string_view path) const;
  [[nodiscard]] bool has_layout_of(const NativeCodec& other) const;

  /// To keep padding is to copy each object that owns no memory as it lies. That is quicker, but
  /// the result is no packed value, and serves only to be compared with another such.
  enum class Padding { drop, keep };

  /// Appends the object's packed form.
  void pack(const void* object, Bytes& out, Padding padding = Padding::drop) const;
  /// The same for the part that the steps lead to. Appends nothing if the object lacks that part.
  void pack_part(const void* object, std::span<const Path::Step> steps, Bytes& out,
                 Padding padding) const;
  /// Whether `pack` would only copy the object's bytes.
  [[nodiscard]] bool packs_as_it_lies(Padding padding) const {
    return flat_ || (padding == Padding::keep && !owns_memory_);
  }
  /// Overwrites the object with the well-formed value at `in`, and returns the end of that value.
  const std::byte* unpack(void* object, const std::byte* in) const;

  // These touch only the strings and containers in an object that owns memory.

  void construct_empty(void* memory) const noexcept;
  void move(void* memory, void* from) const noexcept;
  void destroy(void* object) const noexcept;

 private:
  class Packer;
  class PartPacker;
  class Unpacker;

  void describe_struct();
  void pack_many(const void* first, std::size_t count, Bytes& out, Padding padding) const;
  const std::byte* unpack_many(void* first, std::size_t count, const std::byte* in) const;
  /// Calls `visit(operations, offset)` for each string and container that owns memory.
  template <class Visit>
  void each_owner(std::size_t offset, const Visit& visit) const;

  const NativeType& native_;
  Shape shape_;
  std::shared_ptr<const NativeCodec> key_;
  std::shared_ptr<const NativeCodec> element_;
  std::vector<Part> members_;
  bool flat_ = false;
  bool owns_memory_ = false;
};

}  // namespace orrery::detail
