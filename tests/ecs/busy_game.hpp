// A game that uses every kind of parameter, and whose population holds steady as it churns.
#pragma once

#include <cstddef>

#include <orrery/app.hpp>

namespace orrery::test {

void build_busy_game(App& app, std::size_t units);

}  // namespace orrery::test
