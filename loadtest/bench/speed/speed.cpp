#include <map>

#include "bench/speed/rows.hpp"

namespace orrery::bench {

void score_speed(const Options& options) {
  const std::map<std::string, void (*)(const Options&, Scoreboard&)> groups{
      {"ticks", score_ticks},
      {"systems", score_systems},
      {"entities", score_entities},
      {"wire", score_wire}};
  Scoreboard board;
  for (const std::string& name : options.groups) groups.at(name)(options, board);
  board.print();
  if (!options.chart.empty()) board.draw(options.chart);
}

}  // namespace orrery::bench
