#pragma once

#include "base/instruments.hpp"

namespace orrery::server {

/// All that the daemon measures of itself. The exporter gives each its name and meaning.
struct Metrics {
  Count ticks;
  Count tick_overruns;
  Count ticks_dropped;
  Count paused;
  DurationCounter tick_period;
  Histogram tick_duration;
  DurationCounter call_time;

  Labelled<Histogram> phase_duration;
  Labelled<Histogram> system_duration;
  Labelled<Count> system_failures;
  Count observer_failures;
  Count commands_skipped;
  Labelled<DurationCounter> worker_busy;
  std::atomic<double> worker_imbalance;

  Count entities;
  Count archetypes;
  Count types;
  Count relations;
  Count sparse_components;
  Count reclamation_epochs;
  Count chunk_memory_bytes;
  Count events;
  Count events_cancelled;
  Count events_dropped;

  Count writes;
  Count write_repeats;
  Count request_ids;
  Labelled<Count> inputs;
  Count notifications;

  Count views;
  Count frames;
  Count frames_coalesced;
  Count watch_bytes;
  DurationCounter capture_time;

  Labelled<Histogram> rpc_duration;
  Labelled<Count> streams;
  Count inbox_bytes;
  Count response_bytes;
  Count input_bytes;
  Count history_bytes;
  /// 0 without TLS.
  Count tls_expiry_unix_seconds;
  Count access_reload_failed;

  Count journal_failed;
  Labelled<Count> disk_errors;
  Count journal_bytes;
  Count unsynced_bytes;
  Histogram journal_sync;
  Count snapshots;
  Count snapshot_failures;
  Count snapshot_bytes;
  Count snapshot_unix_seconds;
  Histogram snapshot_pause;
  Histogram snapshot_duration;
  Count data_dir_bytes;
  Labelled<Count> reloads;
};

}  // namespace orrery::server
