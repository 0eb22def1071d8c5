#pragma once

#include <deque>
#include <memory>
#include <variant>

#include "base/instruments.hpp"

namespace orrery::server {

enum class MetricKind { counter, gauge, histogram };

/// Lists the metrics that a scrape reads.
struct MetricRegistry {
  struct Entry {
    MetricKind kind;
    const char* name;
    const char* help;
    std::vector<const char*> label_names;
    std::variant<const Count*, const std::atomic<double>*, const DurationCounter*, const Histogram*,
                 const Labelled<Count>*, const Labelled<DurationCounter>*,
                 const Labelled<Histogram>*>
        instrument;
  };

  /// An instrument that adds itself to the registry.
  template <MetricKind Kind, class Instrument>
  struct Metric : Instrument {
    Metric(MetricRegistry* registry, const char* name, const char* help, auto... label_names) {
      registry->entries.push_back({Kind, name, help, {label_names...}, this});
    }
    using Instrument::operator=;
  };
  template <class Instrument = Count>
  using Counter = Metric<MetricKind::counter, Instrument>;
  template <class Instrument = Count>
  using Gauge = Metric<MetricKind::gauge, Instrument>;
  template <class Instrument = Histogram>
  using Distribution = Metric<MetricKind::histogram, Instrument>;

  std::vector<Entry> entries;
};

/// A counter or a gauge that a plugin has declared.
struct GameInstrument {
  std::string name;
  std::string help;
  MetricKind kind = MetricKind::gauge;
  std::atomic<double> value = 0;
};
using GameInstruments = std::deque<GameInstrument>;

/// Everything that the daemon measures of itself. The daemon only writes these, and never decides
/// anything by them.
struct Metrics : MetricRegistry {
  Counter<> ticks{this, "orrery_ticks_total", "Ticks completed."};
  Counter<> tick_overruns{this, "orrery_tick_overruns_total",
                          "Ticks that took longer than their period."};
  Counter<> ticks_dropped{this, "orrery_ticks_dropped_total", "Ticks given up to cap catching up."};
  Gauge<DurationCounter> tick_period{this, "orrery_tick_period_seconds",
                                     "The time that a tick may take."};
  Gauge<> paused{this, "orrery_paused", "1 while the world is paused."};
  Distribution<> tick_duration{this, "orrery_tick_duration_seconds", "Wall time of a tick."};
  Distribution<Labelled<Histogram>> phase_duration{
      this, "orrery_phase_duration_seconds", "Busy time of a phase in a tick, summed over workers.",
      "phase"};
  Distribution<Labelled<Histogram>> system_duration{
      this, "orrery_system_duration_seconds",
      "Busy time of a system or a handler in a tick, summed over workers.", "system"};
  Counter<Labelled<Count>> system_failures{this, "orrery_system_failures_total",
                                           "Ticks in which a system or a handler threw.", "system"};
  Counter<> observer_failures{this, "orrery_observer_failures_total",
                              "Exceptions that observers threw."};
  Gauge<Labelled<Count>> paused_by_crash{
      this,
      "orrery_paused_by_crash",
      "1 from a start that came up paused after a crash, until a tick has run.",
      "plugin",
      "culprit",
      "cause"};
  Gauge<Labelled<Count>> input_crashes{
      this, "orrery_input_crashes",
      "Crashes that count against a type, since it was allowed or a plugin changed.", "type"};
  Gauge<Labelled<Count>> input_refused{
      this, "orrery_input_refused", "1 while a type of input is refused for its crashes.", "type"};
  Gauge<> senders_suspended{this, "orrery_senders_suspended",
                            "Senders that are suspended for their crashes."};
  Counter<> commands_skipped{this, "orrery_commands_skipped_total",
                             "Commands whose entity had died."};
  Counter<Labelled<DurationCounter>> worker_busy{this, "orrery_worker_busy_seconds_total",
                                                 "Time that a worker ran systems.", "worker"};
  Gauge<std::atomic<double>> worker_imbalance{
      this, "orrery_worker_imbalance_ratio",
      "(max - min) / mean of the workers' busy time over the last second."};

  Gauge<> entities{this, "orrery_entities", "Living entities."};
  Gauge<> archetypes{this, "orrery_archetypes", "Archetypes."};
  Gauge<> types{this, "orrery_types", "Registered types of every kind."};
  Gauge<> relations{this, "orrery_relations", "Links from a source to a target."};
  Gauge<> timers{this, "orrery_timers", "Timers that are waiting."};
  Gauge<> sparse_components{this, "orrery_sparse_components",
                            "In memory, those that await reclamation included."};
  Gauge<> reclamation_epochs{this, "orrery_reclamation_epochs",
                             "Epochs that some sparse store has yet to pass."};
  Gauge<> chunk_memory_bytes{this, "orrery_chunk_memory_bytes", "Memory in chunks that hold rows."};
  Counter<> events{this, "orrery_events_emitted_total", "Events and inputs emitted."};
  Counter<> events_cancelled{this, "orrery_events_cancelled_total",
                             "Events and inputs cancelled or failed."};
  Counter<> events_dropped{this, "orrery_events_dropped_total",
                           "Events that a throttled reader lost."};

  Distribution<Labelled<Histogram>> rpc_duration{this, "orrery_rpc_duration_seconds",
                                                 "Time from a call's arrival to its end.", "method",
                                                 "code"};
  Counter<Labelled<Count>> connections_refused{
      this, "orrery_connections_refused_total",
      "Connections closed at once, because their port had as many as it may.", "service"};
  Gauge<Labelled<Count>> streams{this, "orrery_streams", "Open streams.", "method"};
  Counter<DurationCounter> call_time{this, "orrery_rpc_busy_seconds_total",
                                     "Time that the tick thread served calls."};
  Counter<> writes{this, "orrery_writes_total", "Writes committed."};
  Counter<> write_retries{this, "orrery_write_repeats_total",
                          "Retries answered by their request id."};
  Gauge<> request_ids{this, "orrery_request_ids", "Request ids remembered."};
  Gauge<> request_id_bytes{this, "orrery_request_id_bytes",
                           "Held by request ids and their responses."};
  Counter<Labelled<Count>> inputs{this, "orrery_inputs_total", "Inputs from clients, by verdict.",
                                  "outcome"};
  Counter<> notifications{this, "orrery_observe_notifications_total",
                          "Rows sent on Observe streams."};
  Gauge<> views{this, "orrery_watch_views", "Views of all Watch streams."};
  Counter<> frames{this, "orrery_watch_frames_total", "Frames captured for Watch streams."};
  Counter<> frames_coalesced{this, "orrery_watch_frames_coalesced_total",
                             "Frames left out because a stream had not sent its last ones."};
  Counter<> frames_throttled{this, "orrery_watch_frames_throttled_total",
                             "Frames left out because a stream's views cost the tick too much."};
  Counter<> watch_bytes{this, "orrery_watch_sent_bytes_total", "Sent on Watch streams."};
  Counter<DurationCounter> capture_time{this, "orrery_watch_capture_seconds_total",
                                        "Wall time of capturing frames."};
  Counter<DurationCounter> encode_time{this, "orrery_stream_encode_seconds_total",
                                       "Wall time of encoding messages, summed over streams."};
  Gauge<> inbox_bytes{this, "orrery_inbox_bytes", "Held by requests that wait to be served."};
  Gauge<> response_bytes{this, "orrery_response_bytes", "Held by responses that wait to be sent."};
  Gauge<> input_bytes{this, "orrery_input_bytes", "Held by inputs that wait for a tick."};
  Gauge<> history_bytes{this, "orrery_history_bytes",
                        "Held by changes that are kept for Observe streams."};

  Gauge<> player_connections{this, "orrery_player_connections",
                             "Open connections to the players' port, admitted or not."};
  Gauge<> players_connected{this, "orrery_players_connected", "Sessions that have a connection."};
  Gauge<> players_away{this, "orrery_players_away", "Sessions in their grace period."};
  Counter<Labelled<Count>> player_closes{this, "orrery_player_closes_total",
                                         "Players' connections that ended, by reason.", "reason"};
  Counter<Labelled<Count>> player_inputs{this, "orrery_player_inputs_total",
                                         "Inputs from players, by verdict.", "outcome"};
  Counter<> player_frames{this, "orrery_player_frames_total", "Frames encoded for players."};
  Counter<> player_frames_skipped{this, "orrery_player_frames_skipped_total",
                                  "Frames left out because a player's last one was not sent yet."};
  Counter<> player_frames_over_budget{this, "orrery_player_frames_over_budget_total",
                                      "Frames that a player's bandwidth cut short or left out."};
  Counter<> player_updates{this, "orrery_player_updates_total", "Entity updates sent to players."};
  Counter<> player_sent_bytes{this, "orrery_player_sent_bytes_total", "Sent to players."};
  Counter<> player_received_bytes{this, "orrery_player_received_bytes_total",
                                  "Received from players."};
  Counter<DurationCounter> player_capture_time{this, "orrery_player_capture_seconds_total",
                                               "Wall time of capturing players' frames."};
  Counter<> player_rule_failures{this, "orrery_player_rule_failures_total",
                                 "Exceptions that visibility rules threw."};
  Gauge<> player_reload_failed{
      this, "orrery_player_reload_failed",
      "1 while a changed key or certificate file of the players' port cannot be used."};
  /// Not exported without TLS.
  Gauge<> player_tls_expiry_unix_seconds{this, "orrery_player_tls_expiry_timestamp_seconds",
                                         "When the players' certificate expires, in Unix time."};

  Gauge<> access_reload_failed{this, "orrery_access_reload_failed",
                               "1 while a changed certificate or tokens file cannot be used."};
  /// Not exported without TLS.
  Gauge<> tls_expiry_unix_seconds{this, "orrery_tls_expiry_timestamp_seconds",
                                  "When the certificate expires, in Unix time."};

  Gauge<> journal_failed{this, "orrery_journal_failed", "1 while the journal cannot be written."};
  Counter<Labelled<Count>> disk_errors{this, "orrery_disk_errors_total",
                                       "Failed writes of the journal and of snapshots.", "error"};
  Counter<> journal_bytes{this, "orrery_journal_written_bytes_total", "Written to the journal."};
  Gauge<> unsynced_bytes{this, "orrery_journal_unsynced_bytes",
                         "Held by what waits for the journal."};
  Distribution<> journal_sync{this, "orrery_journal_sync_duration_seconds",
                              "Time to write and sync a batch."};
  Counter<> snapshots{this, "orrery_snapshots_total", "Snapshots written."};
  Counter<> snapshot_failures{this, "orrery_snapshot_failures_total",
                              "Snapshots that could not be written."};
  Gauge<> snapshot_bytes{this, "orrery_snapshot_bytes", "Size of the latest snapshot."};
  Gauge<> snapshot_unix_seconds{this, "orrery_snapshot_timestamp_seconds",
                                "When this daemon last wrote a snapshot, in Unix time."};
  Distribution<> snapshot_pause{this, "orrery_snapshot_pause_duration_seconds",
                                "Time that the tick thread took to copy the world."};
  Distribution<> snapshot_duration{this, "orrery_snapshot_duration_seconds",
                                   "Time to compress, write and sync a snapshot."};
  Gauge<> data_dir_bytes{this, "orrery_data_dir_bytes", "Size of the snapshots and the journal."};
  Counter<Labelled<Count>> reloads{this, "orrery_plugin_reloads_total",
                                   "ReloadPlugin calls, by how they ended.", "outcome"};

  Gauge<> cluster_member{this, "orrery_cluster_member", "1 if the daemon runs with --cluster."};
  Gauge<> cluster_leader{this, "orrery_cluster_leader", "1 while the daemon leads its cluster."};
  Gauge<> cluster_in_sync{this, "orrery_cluster_in_sync",
                          "1 while the daemon leads, or is a standby that may take over."};
  Gauge<> cluster_epoch{this, "orrery_cluster_epoch", "The epoch in the cluster's record."};
  Gauge<> cluster_standbys{this, "orrery_cluster_standbys_in_sync",
                           "Standbys that the cluster's record lists."};
  Gauge<std::atomic<double>> cluster_lag_seconds{
      this, "orrery_cluster_lag_seconds", "On a leader, how far its slowest standby is behind."};
  Gauge<> coordinator_failed{this, "orrery_cluster_coordinator_failed",
                             "1 while the coordinator does not answer."};
  Counter<> takeovers{this, "orrery_cluster_takeovers_total", "Times that the daemon took over."};
  Counter<> divergences{this, "orrery_cluster_divergences_total",
                        "Times that the daemon, as a standby, computed another result."};
  Counter<> snapshots_fetched{this, "orrery_cluster_snapshots_fetched_total",
                              "Times that the daemon fetched the world afresh."};
  Counter<> replication_bytes{this, "orrery_cluster_sent_bytes_total", "Sent to standbys."};
  Gauge<> backlog_bytes{this, "orrery_cluster_backlog_bytes",
                        "Held by the records that a standby can catch up from."};

  Counter<Labelled<Count>> messages_received{this, "orrery_messages_received_total",
                                             "Messages from other worlds, by verdict.", "outcome"};
  Counter<Labelled<Count>> messages_answered{this, "orrery_messages_answered_total",
                                             "Messages to other worlds, by verdict.", "outcome"};
  Counter<Labelled<Count>> hand_offs{this, "orrery_hand_offs_total",
                                     "Hand-offs that arrived, departed or returned.", "result"};
  Gauge<> outbox_messages{this, "orrery_outbox_messages", "Messages that have no verdict yet."};
  Gauge<> outbox_bytes{this, "orrery_outbox_bytes", "Held by those messages."};
  Gauge<std::atomic<double>> outbox_fullness{
      this, "orrery_outbox_fullness_ratio",
      "How much of its share of the outbox the fullest destination has used."};
  Gauge<std::atomic<double>> outbox_oldest_seconds{this, "orrery_outbox_oldest_seconds",
                                                   "The age of the oldest of those messages."};
  Gauge<> worlds_unreachable{this, "orrery_worlds_unreachable",
                             "Worlds that have messages waiting, and cannot be sent them."};
  Gauge<> worlds_mismatched{this, "orrery_worlds_mismatched",
                            "Worlds that have been found wiped or restored."};
  Gauge<> messages_suspended{this, "orrery_messages_suspended",
                             "1 while this world exchanges no messages until it is claimed."};
  Gauge<> agones_failed{this, "orrery_agones_failed", "1 while the sidecar of Agones fails calls."};

  /// Null until the world has started or recovered. A migration replaces it whole.
  std::atomic<std::shared_ptr<const GameInstruments>> game;
};

}  // namespace orrery::server
