// The versions of the stored format. A tick's results are part of it.
#pragma once

#include <cstdint>

namespace orrery {
class App;
}

namespace orrery::host {

enum class Format : std::uint8_t { v1 = 1, v2, current = v2 };

/// Makes the app compute what the release that wrote that format computed, faults included, so that
/// its journal replays to the same values. docs/formats.md lists the differences.
void run_as(App& app, Format format);

}  // namespace orrery::host
