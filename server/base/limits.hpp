#pragma once

#include <cstdint>

namespace orrery::server {

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20;
/// A snapshot holds the assets in one protocol buffer with the request ids, under 2 GiB in all.
constexpr std::uint64_t max_total_asset_bytes = 256 * mebibyte;

/// The limits that an operator can configure. docs/configuration.md describes each one.
struct Limits {
  std::uint64_t request_bytes = 64 * mebibyte;
  std::uint64_t decoded_bytes = 256 * mebibyte;
  std::uint64_t write_bytes = 1024 * mebibyte;
  std::uint64_t inbox_bytes = 256 * mebibyte;
  std::uint64_t response_bytes = 1024 * mebibyte;
  std::uint64_t input_bytes = 64 * mebibyte;
  std::uint64_t history_bytes = 256 * mebibyte;
  std::uint64_t history_seconds = 60;
  std::uint64_t stall_seconds = 60;
  std::uint64_t unsynced_bytes = 256 * mebibyte;
  std::uint64_t backlog_bytes = 128 * mebibyte;
  std::uint64_t outbox_bytes = 256 * mebibyte;
  std::uint64_t request_id_bytes = 512 * mebibyte;
  std::uint64_t request_id_seconds = 300;
  std::uint64_t calls = 16'384;
  std::uint64_t streams = 4096;
  std::uint64_t views = 4096;
  std::uint64_t frame_bytes = 128 * mebibyte;
  std::uint64_t entities = 50'000'000;
  std::uint64_t types = 4096;
  std::uint64_t fields = 1024;
  std::uint64_t string_bytes = mebibyte;
  std::uint64_t elements = 1'000'000;
  std::uint64_t value_bytes = 16 * mebibyte;
  std::uint64_t depth = 16;
  std::uint64_t asset_bytes = 16 * mebibyte;
  std::uint64_t stuck_seconds = 30;
  std::uint64_t game_log_lines = 200;
  std::uint64_t players = 10'000;
  std::uint64_t players_per_address = 64;
  std::uint64_t player_handshake_seconds = 5;
  std::uint64_t player_stall_seconds = 10;
  std::uint64_t player_message_bytes = 4096;
  std::uint64_t player_queued_bytes = mebibyte;
  std::uint64_t player_inputs_per_second = 120;
};

}  // namespace orrery::server
