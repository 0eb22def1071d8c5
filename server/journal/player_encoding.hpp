// The players' parts of records and checkpoints, as stored.proto has them.
#pragma once

#include <stored.pb.h>

#include <optional>

#include "state/player_session.hpp"

namespace orrery::server {

Bytes bytes_from(const std::string& text);
void store_session(const PlayerSession& session, stored::Players::Session& out);
PlayerSession load_session(const stored::Players::Session& given);

void store_batch(const PlayerBatch& batch, stored::PlayerBatch& out);
/// Returns nullopt if the message is not valid.
std::optional<PlayerBatch> load_batch(const stored::PlayerBatch& given);

void store_players(const SavedPlayers& players, stored::Players& out);
/// Returns nullopt if the message is not valid.
std::optional<SavedPlayers> load_players(const stored::Players& given);

}  // namespace orrery::server
