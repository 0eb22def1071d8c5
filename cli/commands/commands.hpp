#pragma once

#include "cli/command.hpp"
#include "cli/invocation.hpp"
#include "cli/terminal/output.hpp"

namespace orrery::cli {

Command new_command();
Command dev_command();
Command status_command();
Command health_command();
Command top_command();
Command ui_command();
Command describe_command();
Command generate_command();
Command define_command();
Command spawn_command();
Command get_command();
Command set_command();
Command despawn_command();
Command query_command();
Command emit_command();
Command observe_command();
Command watch_command();
Command pause_command();
Command step_command();
Command resume_command();
Command schedule_command();
Command enable_command();
Command disable_command();
Command allow_command();
Command timers_command();
Command cancel_command();
Command sessions_command();
Command kick_command();
Command token_command();
Command trace_command();
Command hash_command();
Command snapshot_command();
Command reload_command();
Command asset_command();
Command cluster_command();
Command switchover_command();
Command worlds_command();

}  // namespace orrery::cli
