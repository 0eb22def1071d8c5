#include "bench/speed/entity_work.hpp"

#ifdef ORRERY_HAS_ENTT

#include <bit>
#include <entt/entity/registry.hpp>
#include <optional>
#include <vector>

#include "bench/yardstick/huge_pages.hpp"

namespace orrery::bench::rival {

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};

/// It never frees. EnTT does so only when an array grows.
template <class T>
struct HugeAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  HugeAllocator() = default;
  template <class U>
  HugeAllocator(const HugeAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count);
  void deallocate(T* /*block*/, std::size_t /*count*/) {}
  friend bool operator==(HugeAllocator, HugeAllocator) = default;
};

HugePages& huge_pages() {
  static HugePages pages(std::size_t{512} << 20);
  return pages;
}

template <class T>
T* HugeAllocator<T>::allocate(std::size_t count) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  return reinterpret_cast<T*>(huge_pages().take<std::byte>(count * sizeof(T)).data());
}

}  // namespace orrery::bench::rival

/// With no signals.
template <class T, class Allocated>
struct entt::storage_type<T, entt::entity, orrery::bench::rival::HugeAllocator<Allocated>> {
  using type =  // NOLINT(readability-identifier-naming)
      basic_storage<T, entity, orrery::bench::rival::HugeAllocator<Allocated>>;
};

namespace orrery::bench {
namespace rival {

template <class Registry, bool Tuned>
class Work final : public EntityWork {
 public:
  explicit Work(std::span<const std::uint32_t> order) : made_(order.size()), all_(order.size()) {
    full_.create(all_.begin(), all_.end());
    for (std::size_t k = 0; k < all_.size(); ++k) {
      full_.template emplace<Position>(all_[k], static_cast<float>(k), 1.0F);
      full_.template emplace<Velocity>(all_[k]);
    }
    for (const std::uint32_t k : order) shuffled_.push_back(all_[k]);
  }

  [[gnu::flatten]] void create_and_destroy() override {
    auto&& positions = access<Position>(empty_);
    auto&& velocities = access<Velocity>(empty_);
    for (entt::entity& entity : made_) {
      entity = empty_.create();
      positions.emplace(entity, Position{1, 2});
      velocities.emplace(entity, Velocity{3, 4});
    }
    auto& entities = empty_.template storage<entt::entity>();
    for (const entt::entity entity : made_) {
      if constexpr (Tuned) {
        positions.erase(entity);
        velocities.erase(entity);
        entities.erase(entity);
      } else {
        empty_.destroy(entity);
      }
    }
  }

  [[gnu::flatten]] void create_and_destroy_in_batches() override {
    empty_.create(made_.begin(), made_.end());
    empty_.insert(made_.begin(), made_.end(), Position{1, 2});
    empty_.insert(made_.begin(), made_.end(), Velocity{3, 4});
    empty_.destroy(made_.begin(), made_.end());
  }

  void remove_and_add_table() override { remove_and_add_sparse(); }
  [[gnu::flatten]] void remove_and_add_sparse() override {
    auto&& velocities = access<Velocity>(full_);
    for (const entt::entity entity : all_) velocities.erase(entity);
    for (const entt::entity entity : all_) velocities.emplace(entity, Velocity{3, 4});
  }

  [[gnu::flatten]] std::uint32_t look_up() override {
    auto&& positions = access<Position>(full_);
    std::uint32_t sum = 0;
    for (const entt::entity entity : shuffled_) {
      const Position& position = positions.get(entity);
      sum += std::bit_cast<std::uint32_t>(position.x) + std::bit_cast<std::uint32_t>(position.y);
    }
    return sum;
  }

 private:
  template <class T>
  struct ThroughRegistry {
    void emplace(entt::entity entity, T value) { registry.template emplace<T>(entity, value); }
    void erase(entt::entity entity) { registry.template erase<T>(entity); }
    const T& get(entt::entity entity) { return registry.template get<T>(entity); }

    Registry& registry;
  };

  template <class T>
  static decltype(auto) access(Registry& registry) {
    if constexpr (Tuned) {
      return registry.template storage<T>();
    } else {
      return ThroughRegistry<T>{registry};
    }
  }

  Registry empty_;
  Registry full_;
  std::vector<entt::entity> made_;
  std::vector<entt::entity> all_;
  std::vector<entt::entity> shuffled_;
};

}  // namespace rival

std::unique_ptr<EntityWork> make_tuned_entt(std::span<const std::uint32_t> order) {
  using Registry = entt::basic_registry<entt::entity, rival::HugeAllocator<entt::entity>>;
  return std::make_unique<rival::Work<Registry, true>>(order);
}

std::unique_ptr<EntityWork> make_stock_entt(std::span<const std::uint32_t> order) {
  return std::make_unique<rival::Work<entt::registry, false>>(order);
}

}  // namespace orrery::bench

#else

namespace orrery::bench {

std::unique_ptr<EntityWork> make_tuned_entt(std::span<const std::uint32_t> /*order*/) { return {}; }
std::unique_ptr<EntityWork> make_stock_entt(std::span<const std::uint32_t> /*order*/) { return {}; }

}  // namespace orrery::bench

#endif
