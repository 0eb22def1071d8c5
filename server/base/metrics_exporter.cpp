#include "base/metrics_exporter.hpp"

#include <fmt/core.h>
#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include <limits>
#include <thread>

#include "base/process_stats.hpp"
#include "base/text.hpp"

namespace orrery::server {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;

constexpr MetricType counter = MetricType::Counter;
constexpr MetricType gauge = MetricType::Gauge;
constexpr MetricType histogram = MetricType::Histogram;

ClientMetric sample(double value) { return {.counter = {value}, .gauge = {value}}; }
ClientMetric sample(const Count& count) { return sample(static_cast<double>(count)); }
ClientMetric sample(const DurationCounter& stopwatch) { return sample(stopwatch.seconds()); }

ClientMetric sample(const Histogram& source) {
  ClientMetric metric;
  auto& [count, sum, buckets] = metric.histogram;
  for (const double bound : Histogram::bounds_seconds) {
    count += source.count(buckets.size());
    buckets.push_back({count, bound});
  }
  count += source.count(buckets.size());
  buckets.push_back({count, std::numeric_limits<double>::infinity()});
  sum = source.sum_seconds();
  return metric;
}

/// The families of one scrape.
struct Page {
  std::vector<prometheus::MetricFamily> families;

  template <class Instrument>
  void add(MetricType type, const char* name, const char* help, const Instrument& instrument) {
    families.push_back({name, help, type, {sample(instrument)}});
  }

  template <class Instrument>
  void add(MetricType type, const char* name, const char* help, const Labelled<Instrument>& family,
           const std::vector<std::string>& label_names) {
    families.push_back({name, help, type, {}});
    for (const auto& [labels, instrument] : family.all()) {
      ClientMetric& metric = families.back().metric.emplace_back(sample(*instrument));
      for (std::size_t i = 0; i < label_names.size(); ++i) {
        metric.label.push_back({label_names[i], valid_utf8(labels->at(i))});
      }
    }
  }
};

void add_ticks(Page& page, const Metrics& m) {
  page.add(counter, "orrery_ticks_total", "Ticks completed.", m.ticks);
  page.add(counter, "orrery_tick_overruns_total", "Ticks that took longer than their period.",
           m.tick_overruns);
  page.add(counter, "orrery_ticks_dropped_total", "Ticks given up to cap catching up.",
           m.ticks_dropped);
  page.add(gauge, "orrery_tick_period_seconds", "The time that a tick may take.", m.tick_period);
  page.add(gauge, "orrery_paused", "1 while the world is paused.", m.paused);
  page.add(histogram, "orrery_tick_duration_seconds", "Wall time of a tick.", m.tick_duration);
  page.add(histogram, "orrery_phase_duration_seconds",
           "Busy time of a phase in a tick, summed over workers.", m.phase_duration, {"phase"});
  page.add(histogram, "orrery_system_duration_seconds",
           "Busy time of a system in a tick, summed over workers.", m.system_duration, {"system"});
  page.add(counter, "orrery_system_failures_total", "Exceptions that a system threw.",
           m.system_failures, {"system"});
  page.add(counter, "orrery_observer_failures_total", "Exceptions that observers threw.",
           m.observer_failures);
  page.add(counter, "orrery_commands_skipped_total", "Commands whose entity had died.",
           m.commands_skipped);
  page.add(counter, "orrery_worker_busy_seconds_total", "Time that a worker ran systems.",
           m.worker_busy, {"worker"});
  page.add(gauge, "orrery_worker_imbalance_ratio",
           "(max - min) / mean of the workers' busy time over the last second.",
           m.worker_imbalance.load());
}

void add_world(Page& page, const Metrics& m) {
  page.add(gauge, "orrery_entities", "Living entities.", m.entities);
  page.add(gauge, "orrery_archetypes", "Archetypes.", m.archetypes);
  page.add(gauge, "orrery_types", "Registered types of every kind.", m.types);
  page.add(gauge, "orrery_relations", "Links from a source to a target.", m.relations);
  page.add(gauge, "orrery_sparse_components", "In memory, those that await reclamation included.",
           m.sparse_components);
  page.add(gauge, "orrery_reclamation_epochs", "Epochs that some sparse store has yet to pass.",
           m.reclamation_epochs);
  page.add(gauge, "orrery_chunk_memory_bytes", "Memory in chunks that hold rows.",
           m.chunk_memory_bytes);
  page.add(counter, "orrery_events_emitted_total", "Events and inputs emitted.", m.events);
  page.add(counter, "orrery_events_cancelled_total", "Events and inputs cancelled or failed.",
           m.events_cancelled);
  page.add(counter, "orrery_events_dropped_total", "Events that a throttled reader lost.",
           m.events_dropped);
}

void add_calls(Page& page, const Metrics& m) {
  page.add(histogram, "orrery_rpc_duration_seconds", "Time from a call's arrival to its end.",
           m.rpc_duration, {"method", "code"});
  page.add(gauge, "orrery_streams", "Open streams.", m.streams, {"method"});
  page.add(counter, "orrery_rpc_busy_seconds_total", "Time that the tick thread served calls.",
           m.call_time);
  page.add(counter, "orrery_writes_total", "Writes committed.", m.writes);
  page.add(counter, "orrery_write_repeats_total", "Retries answered by their request id.",
           m.write_repeats);
  page.add(gauge, "orrery_request_ids", "Request ids remembered.", m.request_ids);
  page.add(counter, "orrery_inputs_total", "Inputs from clients, by verdict.", m.inputs,
           {"outcome"});
  page.add(counter, "orrery_observe_notifications_total", "Rows sent on Observe streams.",
           m.notifications);
  page.add(gauge, "orrery_watch_views", "Views of all Watch streams.", m.views);
  page.add(counter, "orrery_watch_frames_total", "Frames captured for Watch streams.", m.frames);
  page.add(counter, "orrery_watch_frames_coalesced_total",
           "Frames that a slow client went without.", m.frames_coalesced);
  page.add(counter, "orrery_watch_sent_bytes_total", "Sent on Watch streams.", m.watch_bytes);
  page.add(counter, "orrery_watch_capture_seconds_total", "Wall time of capturing frames.",
           m.capture_time);
  page.add(gauge, "orrery_inbox_bytes", "Held by requests that wait to be served.", m.inbox_bytes);
  page.add(gauge, "orrery_response_bytes", "Held by responses that wait to be sent.",
           m.response_bytes);
  page.add(gauge, "orrery_input_bytes", "Held by inputs that wait for a tick.", m.input_bytes);
  page.add(gauge, "orrery_history_bytes", "Held by changes that are kept for Observe streams.",
           m.history_bytes);
}

void add_access(Page& page, const Metrics& m) {
  page.add(gauge, "orrery_access_reload_failed",
           "1 while a changed certificate or tokens file cannot be used.", m.access_reload_failed);
  if (m.tls_expiry_unix_seconds == 0) return;
  page.add(gauge, "orrery_tls_expiry_timestamp_seconds",
           "When the certificate expires, in Unix time.", m.tls_expiry_unix_seconds);
}

void add_durability(Page& page, const Metrics& m) {
  page.add(gauge, "orrery_journal_failed", "1 while the journal cannot be written.",
           m.journal_failed);
  page.add(counter, "orrery_disk_errors_total", "Failed writes of the journal and of snapshots.",
           m.disk_errors, {"error"});
  page.add(counter, "orrery_journal_written_bytes_total", "Written to the journal.",
           m.journal_bytes);
  page.add(gauge, "orrery_journal_unsynced_bytes", "Held by what waits for the journal.",
           m.unsynced_bytes);
  page.add(histogram, "orrery_journal_sync_duration_seconds", "Time to write and sync a batch.",
           m.journal_sync);
  page.add(counter, "orrery_snapshots_total", "Snapshots written.", m.snapshots);
  page.add(counter, "orrery_snapshot_failures_total", "Snapshots that could not be written.",
           m.snapshot_failures);
  page.add(gauge, "orrery_snapshot_bytes", "Size of the latest snapshot.", m.snapshot_bytes);
  page.add(gauge, "orrery_snapshot_timestamp_seconds",
           "When this daemon last wrote a snapshot, in Unix time.", m.snapshot_unix_seconds);
  page.add(histogram, "orrery_snapshot_pause_duration_seconds",
           "Time that the tick thread took to copy the world.", m.snapshot_pause);
  page.add(histogram, "orrery_snapshot_duration_seconds",
           "Time to compress, write and sync a snapshot.", m.snapshot_duration);
  page.add(gauge, "orrery_data_dir_bytes", "Size of the snapshots and the journal.",
           m.data_dir_bytes);
  page.add(counter, "orrery_plugin_reloads_total", "ReloadPlugin calls, by how they ended.",
           m.reloads, {"outcome"});
}

class Collector final : public prometheus::Collectable {
 public:
  explicit Collector(const Metrics& metrics) : metrics_(metrics) {}

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override {
    Page page;
    add_ticks(page, metrics_);
    add_world(page, metrics_);
    add_calls(page, metrics_);
    add_access(page, metrics_);
    add_durability(page, metrics_);
    page.add(gauge, "process_resident_memory_bytes", "Resident memory.", double(resident_bytes()));
    page.add(counter, "process_cpu_seconds_total", "User and system CPU time.", cpu_seconds());
    page.add(gauge, "process_open_fds", "Open file descriptors.", double(open_files()));
    page.add(gauge, "process_start_time_seconds", "When the daemon started, in Unix time.",
             started_.count());
    return std::move(page.families);
  }

 private:
  const Metrics& metrics_;
  std::chrono::duration<double> started_ = std::chrono::system_clock::now().time_since_epoch();
};

}  // namespace

MetricsExporter::MetricsExporter(const Metrics& metrics, Address address)
    : address_(std::move(address)), collector_(std::make_shared<Collector>(metrics)) {
  try {
    // A connection holds a thread, so the timeout keeps a silent one from blocking scrapes.
    exposer_ = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
        "listening_ports", address_.text(), "num_threads", "4", "request_timeout_ms", "2000"});
  } catch (const std::exception&) {
    throw std::runtime_error(fmt::format("cannot listen on {} (--metrics-listen): {}",
                                         address_.text(), address_.obstacle()));
  }
  exposer_->RegisterCollectable(collector_);
  address_.port = static_cast<std::uint16_t>(exposer_->GetListeningPorts().at(0));
}

MetricsExporter::~MetricsExporter() {
  // This waits for a scrape in progress. The HTTP server then takes up to 2 s to notice that it
  // should stop, which the exit need not wait for.
  exposer_->RemoveCollectable(collector_);
  std::thread([exposer = std::move(exposer_)]() mutable { exposer.reset(); }).detach();
}

}  // namespace orrery::server
