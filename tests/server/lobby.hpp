// A small game that takes players, and a state machine that runs it.
#pragma once

#include <memory>

#include "state/state_machine.hpp"

namespace orrery::server {

/// Its inputs are:
///   Deposit{amount}  adds to the sender's purse. It refuses 0, throws for 13, kicks the sender for
///                    99, and replies with the total.
///   Wave{}           is accepted, with no reply.
///   Petition{}       waits for a reader that runs every fifth tick.
///   Parcel           has a field of every kind.
/// The account "banned" is refused.
std::unique_ptr<Game> new_lobby();

/// Has started, and keeps checksums.
std::unique_ptr<StateMachine> start_lobby();

/// The gold in all purses.
std::int64_t gold_in_lobby(const StateMachine& state);

/// A packed Parcel in which no container is empty.
Bytes sample_parcel(const StateMachine& state);

}  // namespace orrery::server
