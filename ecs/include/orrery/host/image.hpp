// How a host takes an app's state out, and puts it into another app.
//
// An image holds all that the next tick depends on, by names and schemas. Restoring one migrates it
// to the types that the app has, so a restart and a reload are the same thing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/detail/mapped_buffer.hpp"
#include "orrery/host/format.hpp"
#include "orrery/receipt.hpp"
#include "orrery/secure_random.hpp"

namespace orrery {
class App;
}

namespace orrery::host {

using Image = detail::MappedBuffer;

/// An image that points to the world's columns instead of holding a copy of them. It is valid only
/// while that world is unchanged.
struct BorrowedImage {
  /// The image's bytes in order, which lie in the world or in `rest`.
  std::vector<std::span<const std::byte>> pieces;
  Image rest;
};

/// An image that is read once, from its start.
struct ImageStream {
  std::uint64_t size = 0;
  /// Fills the span, or throws.
  std::function<void(std::span<std::byte>)> read;
  Format format = Format::current;
  /// The bytes of an image that is in memory, which has no `read`.
  std::vector<std::span<const std::byte>> pieces{};
};

/// Returns a stream over `image`, which must outlive the stream.
[[nodiscard]] ImageStream stream_of(std::span<const std::byte> image);
[[nodiscard]] ImageStream stream_of(const BorrowedImage& image);

/// Estimates the size of the app's image, not counting the contents of strings.
[[nodiscard]] std::size_t estimate_image_bytes(const App& app);
/// Saves the app's state between two ticks, using all workers. `held` are the receipts that the
/// host still needs, with or without a verdict.
void save_image(App& app, std::span<const Receipt> held, Image& image);
/// Acts as save_image, for an image that is restored before the app changes.
[[nodiscard]] BorrowedImage borrow_image(const App& app, std::span<const Receipt> held);

/// Memory for a world that is about to be restored. Faulting it in takes longer than filling it, so
/// a host does that beforehand.
struct WorldMemory {
  WorldMemory() = default;
  /// Maps the memory and faults it in. Any thread may do that.
  WorldMemory(std::size_t entities, std::size_t chunk_memory_bytes);

  detail::MappedBuffer entity_index;
  detail::MappedBuffer chunks;
};
void give_memory(App& app, WorldMemory memory);

/// The result of restore_image.
struct Restored {
  /// The receipts that replace the `held` ones given to save_image, in the same order.
  std::vector<Receipt> receipts;
  /// One line for each thing that was migrated or could not be restored.
  std::vector<std::string> notes;
};

/// Replaces the state of an app that is built but not started. Then calls `before_upgrades`, and
/// runs the upgrade steps that are due. A later App::start runs the start-up systems of only those
/// plugins that are new to the image. After a throw, the app may only be destroyed.
Restored restore_image(
    App& app, const std::function<ImageStream()>& open,
    const std::function<void()>& before_upgrades = [] {});

[[nodiscard]] bool has_upgrade_steps(const App& app, std::string_view plugin);

/// Tells restore_image that the plugin's code differs from the code that ran the image, even if its
/// version is the same. The order in which it makes its queries then says nothing about them.
void mark_new_build(App& app, std::string_view plugin);

/// Has each type with containers that is registered from now on hold `code`. A Value may outlive
/// its app, and its containers need the code of the plugin that named the type.
void keep_loaded(App& app, std::shared_ptr<const void> code);

/// Replaces the key of SecureRandom. A restore replaces it too, unless the image is of format 1.
void set_secret(App& app, const WorldSecret& secret);
[[nodiscard]] WorldSecret secret_of(const App& app);

/// Acts as App::order, except that the order is ignored if either name is unknown.
void order_if_known(App& app, std::string_view first, std::string_view then);

}  // namespace orrery::host
