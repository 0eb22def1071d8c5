#include <fstream>
#include <map>
#include <stdexcept>

#include "bench/speed/groups.hpp"

namespace orrery::bench {

void measure_speed(const Options& options) {
  const std::map<std::string, void (*)(const Options&, ResultTable&)> groups{
      {"shapes", measure_shapes},
      {"ticks", measure_ticks},
      {"systems", measure_systems},
      {"entities", measure_entities},
      {"bystanders", measure_bystanders},
      {"reloads", measure_reloads},
      {"battle", measure_battle},
      {"reads", measure_reads},
      {"wire", measure_wire}};
  const auto unwritable = [&] { return std::runtime_error("cannot write " + options.chart); };
  // An unwritable file is reported before the run. Opening it to append keeps the previous chart in
  // case the run fails.
  if (!options.chart.empty() && !std::ofstream(options.chart, std::ios::app)) throw unwritable();
  ResultTable results;
  for (const std::string& name : options.groups) groups.at(name)(options, results);
  results.print();
  if (options.chart.empty()) return;
  std::ofstream chart(options.chart);
  results.write_chart(chart);
  if (!chart.flush()) throw unwritable();
}

}  // namespace orrery::bench
