#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "orrery/entity.hpp"

namespace orrery::detail {

/// Lists the entities that gain or change a sparse component, or gain a link, while a loop on the
/// world runs. The loop found its rows ahead of time, and these may have become matches since.
class ArrivalLog {
 public:
  /// The log is kept only while it has a reader.
  class Reader {
   public:
    explicit Reader(ArrivalLog& log) : log_(log), read_(log.entities_.size()) { ++log.readers_; }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() {
      if (--log_.readers_ == 0) log_.entities_.clear();
    }

    /// Returns the entities that have been noted since the last call.
    [[nodiscard]] std::span<const Entity> take() {
      return std::span(log_.entities_).subspan(std::exchange(read_, log_.entities_.size()));
    }

   private:
    ArrivalLog& log_;
    std::size_t read_;
  };

  void note(Entity entity) {
    if (readers_ != 0) entities_.push_back(entity);
  }

 private:
  std::vector<Entity> entities_;
  int readers_ = 0;
};

}  // namespace orrery::detail
