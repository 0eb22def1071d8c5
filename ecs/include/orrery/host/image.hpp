// How a host takes an app's state out, and puts it into another app.
//
// An image holds all that the next tick depends on, by names and schemas. Restoring one migrates it
// to the types that the app has, so a restart and a reload are the same thing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/detail/mapped_buffer.hpp"
#include "orrery/receipt.hpp"

namespace orrery {
class App;
}

namespace orrery::host {

using Image = detail::MappedBuffer;

/// An image that is read once, from its start.
struct ImageStream {
  std::uint64_t size = 0;
  /// Fills the span, or throws.
  std::function<void(std::span<std::byte>)> read;
};

/// The bytes must outlive it.
[[nodiscard]] ImageStream stream_of(std::span<const std::byte> image);

/// About how large an image would be, less its strings.
[[nodiscard]] std::size_t estimate_image_bytes(const App& app);
/// Between ticks, on all workers. `held` are receipts of events that the next tick will read.
void save_image(App& app, std::span<const Receipt> held, Image& image);

struct Restored {
  /// In place of those that were held.
  std::vector<Receipt> receipts;
  /// What was migrated, and what could not be brought back, a line each.
  std::vector<std::string> notes;
};

/// Replaces the state of an app that is built but not started. Then calls `before_upgrades`, and
/// runs the upgrade steps that are due. Start-up systems are left to App::start, and only those of
/// plugins that the image has not met. After a throw, the app is fit only to be destroyed.
Restored restore_image(
    App& app, const std::function<ImageStream()>& open,
    const std::function<void()>& before_upgrades = [] {});

[[nodiscard]] bool has_upgrade_steps(const App& app, std::string_view plugin);

/// As App::order, but it is left out if either name is unknown.
void order_if_known(App& app, std::string_view first, std::string_view then);

}  // namespace orrery::host
