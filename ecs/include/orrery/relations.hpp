#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "orrery/detail/typed_param.hpp"

namespace orrery {
namespace detail {

class RelationStore;

enum class Direction : std::uint8_t { outgoing, incoming };

/// A link whose value is untyped.
struct RawLink {
  Entity source;
  Entity target;
  /// Null past the last link.
  void* record = nullptr;
};

[[nodiscard]] const RelationStore& relation_store(const Storage& storage, const Type& type);
[[nodiscard]] RawLink first_link(const RelationStore& store, Entity entity, Direction direction);
[[nodiscard]] RawLink next_link(const RawLink& link, Direction direction);
[[nodiscard]] std::size_t count_links(const RelationStore& store, Entity entity,
                                      Direction direction);
[[nodiscard]] void* find_link(const RelationStore& store, Entity source, Entity target);
/// Returns `record`, which may be null, and has what is written through it go into the checksum.
[[nodiscard]] void* borrow_link(const RelationStore& store, void* record);

template <class R>
[[nodiscard]] R* link_value([[maybe_unused]] const RelationStore& store, void* record) {
  if constexpr (!std::is_const_v<R>) record = borrow_link(store, record);
  return static_cast<R*>(record);
}

}  // namespace detail

/// One instance of the relation R, from a source to a target.
template <class R>
struct Link {
  Entity source;
  Entity target;
  R& value;
};

/// Follows the relation R from either end, in the order in which the links were made. A dead entity
/// has none. `Relations<const R>` only reads. `Relations<R>` may write the values, and makes the
/// system serial. To relate and unrelate, use Commands.
template <class R>
class Relations {
  static_assert(detail::Relation<std::remove_const_t<R>>,
                "describe this type with ORRERY_RELATION");

 public:
  /// A range of Link<R>.
  class Links {
   public:
    struct End {};

    struct Iterator {
      Link<R> operator*() const {
        return {link.source, link.target, *detail::link_value<R>(*store, link.record)};
      }
      Iterator& operator++() {
        link = detail::next_link(link, direction);
        return *this;
      }
      bool operator==(End /*end*/) const { return link.record == nullptr; }

      const detail::RelationStore* store;
      detail::Direction direction;
      detail::RawLink link;
    };

    Links(const detail::RelationStore& store, Entity entity, detail::Direction direction)
        : store_(&store), entity_(entity), direction_(direction) {}

    [[nodiscard]] Iterator begin() const {
      return {store_, direction_, detail::first_link(*store_, entity_, direction_)};
    }
    [[nodiscard]] End end() const { return {}; }
    /// Takes constant time.
    [[nodiscard]] std::size_t size() const {
      return detail::count_links(*store_, entity_, direction_);
    }
    [[nodiscard]] bool empty() const { return size() == 0; }

   private:
    const detail::RelationStore* store_;
    Entity entity_;
    detail::Direction direction_;
  };

  explicit Relations(const detail::RelationStore& store) : store_(&store) {}

  [[nodiscard]] Links from(Entity source) const {
    return {*store_, source, detail::Direction::outgoing};
  }
  [[nodiscard]] Links to(Entity target) const {
    return {*store_, target, detail::Direction::incoming};
  }
  /// Returns the source's first target, or a null handle if it has none.
  [[nodiscard]] Entity target(Entity source) const {
    return detail::first_link(*store_, source, detail::Direction::outgoing).target;
  }
  /// The value of one link, or null.
  [[nodiscard]] R* find(Entity source, Entity target) const {
    return detail::link_value<R>(*store_, detail::find_link(*store_, source, target));
  }

 private:
  const detail::RelationStore* store_;
};

template <class R>
struct detail::Param<Relations<R>> : TypedParam<R, TypeUse::As::anywhere> {
  static constexpr unsigned call_sites =
      unless_writing(!std::is_const_v<R>, in_system | in_predicate);
  static constexpr bool calls_library = true;

  [[nodiscard]] static Relations<R> argument(const BoundType& param, const IterContext& /*iter*/) {
    return Relations<R>(relation_store(*param.storage, *param.type));
  }
};

}  // namespace orrery
