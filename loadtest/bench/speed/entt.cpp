#include "bench/speed/entity_benchmarks.hpp"

#ifdef ORRERY_HAS_ENTT

#include <bit>
#include <entt/entity/registry.hpp>
#include <optional>
#include <vector>

#include "bench/yardstick/huge_page_arena.hpp"

namespace orrery::bench::entt_side {

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};

/// Allocates from the huge-page arena and never frees. Little is wasted, because EnTT frees only
/// when an array grows.
template <class T>
struct HugePageAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  HugePageAllocator() = default;
  template <class U>
  HugePageAllocator(const HugePageAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count);
  void deallocate(T* /*block*/, std::size_t /*count*/) {}
  friend bool operator==(HugePageAllocator, HugePageAllocator) = default;
};

HugePageArena& huge_pages() {
  static HugePageArena pages(std::size_t{512} << 20);
  return pages;
}

template <class T>
T* HugePageAllocator<T>::allocate(std::size_t count) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  return reinterpret_cast<T*>(huge_pages().allocate<std::byte>(count * sizeof(T)).data());
}

}  // namespace orrery::bench::entt_side

/// Selects EnTT's plain storage, which emits no signals, for the tuned registry.
template <class T, class Allocated>
struct entt::storage_type<T, entt::entity, orrery::bench::entt_side::HugePageAllocator<Allocated>> {
  using type =  // NOLINT(readability-identifier-naming)
      basic_storage<T, entity, orrery::bench::entt_side::HugePageAllocator<Allocated>>;
};

namespace orrery::bench {
namespace entt_side {

/// Implements the entity benchmarks with an EnTT registry.
template <class Registry, bool Tuned>
class Benchmarks final : public EntityBenchmarks {
 public:
  explicit Benchmarks(std::span<const std::uint32_t> order)
      : created_(order.size()), all_(order.size()) {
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
    for (entt::entity& entity : created_) {
      entity = empty_.create();
      positions.emplace(entity, Position{1, 2});
      velocities.emplace(entity, Velocity{3, 4});
    }
    auto& entities = empty_.template storage<entt::entity>();
    for (const entt::entity entity : created_) {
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
    empty_.create(created_.begin(), created_.end());
    empty_.insert(created_.begin(), created_.end(), Position{1, 2});
    empty_.insert(created_.begin(), created_.end(), Velocity{3, 4});
    empty_.destroy(created_.begin(), created_.end());
  }

  void remove_and_add_table() override { remove_and_add_sparse(); }
  [[gnu::flatten]] void remove_and_add_sparse() override {
    auto&& velocities = access<Velocity>(full_);
    for (const entt::entity entity : all_) velocities.erase(entity);
    for (const entt::entity entity : all_) velocities.emplace(entity, Velocity{3, 4});
  }

  std::uint32_t look_up_by_field() override { return look_up_whole(); }
  [[gnu::flatten]] std::uint32_t look_up_whole() override {
    auto&& positions = access<Position>(full_);
    std::uint32_t sum = 0;
    for (const entt::entity entity : shuffled_) {
      const Position& position = positions.get(entity);
      sum += std::bit_cast<std::uint32_t>(position.x) + std::bit_cast<std::uint32_t>(position.y);
    }
    return sum;
  }

 private:
  /// Offers a storage's interface, but goes through the registry on every call, as stock code does.
  template <class T>
  struct RegistryAccess {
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
      return RegistryAccess<T>{registry};
    }
  }

  Registry empty_;
  Registry full_;
  std::vector<entt::entity> created_;
  std::vector<entt::entity> all_;
  std::vector<entt::entity> shuffled_;
};

}  // namespace entt_side

std::unique_ptr<EntityBenchmarks> make_tuned_entt(std::span<const std::uint32_t> order) {
  using Registry = entt::basic_registry<entt::entity, entt_side::HugePageAllocator<entt::entity>>;
  return std::make_unique<entt_side::Benchmarks<Registry, true>>(order);
}

std::unique_ptr<EntityBenchmarks> make_stock_entt(std::span<const std::uint32_t> order) {
  return std::make_unique<entt_side::Benchmarks<entt::registry, false>>(order);
}

}  // namespace orrery::bench

#else

namespace orrery::bench {

std::unique_ptr<EntityBenchmarks> make_tuned_entt(std::span<const std::uint32_t> /*order*/) {
  return {};
}
std::unique_ptr<EntityBenchmarks> make_stock_entt(std::span<const std::uint32_t> /*order*/) {
  return {};
}

}  // namespace orrery::bench

#endif
