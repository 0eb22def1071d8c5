#include "orrery/detail/image.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

#include "schema/layout.hpp"

namespace orrery::detail {

Image::Image(Image&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)),
      capacity_(std::exchange(other.capacity_, 0)) {}

Image::~Image() {
  if (data_ != nullptr) munmap(data_, capacity_);
}

void Image::grow(std::size_t bytes) {
  if (bytes <= capacity_) return;
  const std::size_t capacity = round_up(bytes, 4096);
  void* const mapped = data_ == nullptr ? mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                        : mremap(data_, capacity_, capacity, MREMAP_MAYMOVE);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  madvise(mapped, capacity, MADV_HUGEPAGE);
  data_ = static_cast<std::byte*>(mapped);
  capacity_ = capacity;
}

void Image::reserve(std::size_t bytes) {
  grow(bytes);
  for (std::size_t at = size_; at < bytes; at += 4096) data_[at] = {};
}

std::byte* Image::extend(std::size_t bytes) {
  if (size_ + bytes > capacity_) grow(std::max(size_ + bytes, 2 * capacity_));
  return data_ + std::exchange(size_, size_ + bytes);
}

ImageStream stream_of(std::span<const std::byte> image) {
  return {image.size(), [image](std::span<std::byte> to) mutable {
            std::ranges::copy(image.first(to.size()), to.begin());
            image = image.subspan(to.size());
          }};
}

}  // namespace orrery::detail
