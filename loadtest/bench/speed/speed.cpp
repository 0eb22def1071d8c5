#include <fstream>
#include <map>
#include <stdexcept>

#include "bench/speed/rows.hpp"

namespace orrery::bench {

void score_speed(const Options& options) {
  const std::map<std::string, void (*)(const Options&, Scoreboard&)> groups{
      {"ticks", score_ticks},
      {"systems", score_systems},
      {"entities", score_entities},
      {"wire", score_wire}};
  const auto unwritable = [&] { return std::runtime_error("cannot write " + options.chart); };
  // Found out before the run, and with no harm to the last chart if the run fails.
  if (!options.chart.empty() && !std::ofstream(options.chart, std::ios::app)) throw unwritable();
  Scoreboard board;
  for (const std::string& name : options.groups) groups.at(name)(options, board);
  board.print();
  if (options.chart.empty()) return;
  std::ofstream chart(options.chart);
  board.draw(chart);
  if (!chart.flush()) throw unwritable();
}

}  // namespace orrery::bench
