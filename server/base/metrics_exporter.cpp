#include "base/metrics_exporter.hpp"

#include <absl/strings/str_replace.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <limits>

#include "base/process_stats.hpp"
#include "base/text.hpp"

namespace orrery::server {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;

ClientMetric sample(double value) { return {.counter = {value}, .gauge = {value}}; }
ClientMetric sample(const Count& count) { return sample(static_cast<double>(count)); }
ClientMetric sample(const DurationCounter& counter) { return sample(counter.seconds()); }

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

template <class Instrument>
std::vector<ClientMetric> samples(const Instrument& instrument,
                                  const MetricRegistry::Entry& /*entry*/) {
  return {sample(instrument)};
}

template <class Instrument>
std::vector<ClientMetric> samples(const Labelled<Instrument>& family,
                                  const MetricRegistry::Entry& entry) {
  std::vector<ClientMetric> all;
  for (const auto& [labels, instrument] : family.all()) {
    ClientMetric& metric = all.emplace_back(sample(*instrument));
    for (std::size_t i = 0; i < entry.label_names.size(); ++i) {
      metric.label.push_back({entry.label_names[i], valid_utf8(labels->at(i))});
    }
  }
  return all;
}

/// The serializer escapes the values of labels, but not help.
std::string escaped_help(std::string help) {
  std::ranges::replace_if(help, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  return absl::StrReplaceAll(valid_utf8(help), {{"\\", "\\\\"}, {"\n", "\\n"}});
}

class Collector {
 public:
  explicit Collector(const Metrics& metrics) : metrics_(metrics) {}

  [[nodiscard]] std::vector<prometheus::MetricFamily> collect() const {
    constexpr std::array types{MetricType::Counter, MetricType::Gauge, MetricType::Histogram};
    std::vector<prometheus::MetricFamily> families;
    const auto add = [&](const char* name, const char* help, MetricType type, auto value) {
      families.push_back({name, help, type, {sample(static_cast<double>(value))}});
    };
    using enum MetricType;
    add("process_resident_memory_bytes", "Resident memory.", Gauge, resident_bytes());
    add("process_cpu_seconds_total", "User and system CPU time.", Counter, cpu_seconds());
    add("process_open_fds", "Open file descriptors.", Gauge, open_files());
    add("process_max_fds", "The limit on open file descriptors.", Gauge, sysconf(_SC_OPEN_MAX));
    add("process_start_time_seconds", "When the daemon started, in Unix time.", Gauge,
        started_.count());
    for (const MetricRegistry::Entry& entry : metrics_.entries) {
      const auto read = [&](const auto* instrument) { return samples(*instrument, entry); };
      families.push_back({entry.name, entry.help, types.at(static_cast<std::size_t>(entry.kind)),
                          std::visit(read, entry.instrument)});
    }
    if (const std::shared_ptr<const GameInstruments> game = metrics_.game.load()) {
      for (const auto& [name, help, kind, value] : *game) {
        add(name.c_str(), escaped_help(help).c_str(), types.at(static_cast<std::size_t>(kind)),
            value.load());
      }
    }
    std::erase_if(families, [](const auto& family) {
      return (family.name == "orrery_tls_expiry_timestamp_seconds" ||
              family.name == "orrery_player_tls_expiry_timestamp_seconds") &&
             family.metric[0].gauge.value == 0;
    });
    return families;
  }

 private:
  const Metrics& metrics_;
  std::chrono::duration<double> started_ = std::chrono::system_clock::now().time_since_epoch();
};

}  // namespace

MetricsExporter::MetricsExporter(Metrics& metrics, Address address)
    : server_({"/metrics", "text/plain; version=0.0.4; charset=utf-8",
               [collector = Collector(metrics)] {
                 return prometheus::TextSerializer().Serialize(collector.collect());
               }}),
      listener_(std::move(address), Port::metrics, metrics) {
  listener_.start([this](int socket) { server_.serve(socket); });
}

}  // namespace orrery::server
