#pragma once

#include <orrery/host/checksum.hpp>
#include <orrery/host/image.hpp>

#include "sim.hpp"

namespace orrery::test {

inline Bytes image_of(App& app, std::span<const Receipt> held = {}) {
  host::Image image;
  host::save_image(app, held, image);
  return {image.bytes().begin(), image.bytes().end()};
}

/// Restores the image into the app, and returns the migration notes.
inline Lines restore(App& app, const Bytes& image) {
  return host::restore_image(app, [&] { return host::stream_of(image); }).notes;
}

inline Lines save_and_restore(Sim& from, Sim& to) { return restore(to.app, image_of(from.app)); }

}  // namespace orrery::test
