#include "world/game_code_scope.hpp"

namespace orrery::detail {
namespace {

thread_local int game_code_depth = 0;

}  // namespace

GameCodeScope::GameCodeScope() { ++game_code_depth; }
GameCodeScope::~GameCodeScope() { --game_code_depth; }
bool GameCodeScope::active() { return game_code_depth != 0; }

}  // namespace orrery::detail
