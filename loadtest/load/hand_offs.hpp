#pragma once

#include <array>
#include <memory>

#include "load/own_worlds.hpp"
#include "load/target.hpp"
#include "load/workload.hpp"

namespace orrery::load {

/// Keeps all the traders of two worlds moving between them. It finishes by bringing them to rest,
/// and checks that each is whole and in one world. CPU time is measured only if `own` is not null.
std::unique_ptr<Workload> make_hand_offs(const std::array<Target, 2>& targets,
                                         const OwnWorlds* own);

}  // namespace orrery::load
