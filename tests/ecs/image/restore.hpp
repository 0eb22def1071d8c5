#pragma once

#include <orrery/detail/image.hpp>

#include "sim.hpp"

namespace orrery::test {

inline Bytes image_of(App& app, std::span<const Receipt> held = {}) {
  detail::Image image;
  detail::save_image(app, held, image);
  return {image.bytes().begin(), image.bytes().end()};
}

/// Returns the notes.
inline Lines restore(App& app, const Bytes& image) {
  return detail::restore_image(app, [&] { return detail::stream_of(image); }).notes;
}

inline Lines carry_over(Sim& from, Sim& to) { return restore(to.app, image_of(from.app)); }

}  // namespace orrery::test
