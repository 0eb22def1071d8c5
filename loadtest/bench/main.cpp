#include <algorithm>
#include <iostream>
#include <map>

#include <CLI/CLI.hpp>

#include "bench/benchmarks.hpp"

int main(int argc, char** argv) try {
  using namespace orrery::bench;
  const std::map<std::string, void (*)(const Options&)> benchmarks{
      {"despawn", compare_despawns},         {"memory", measure_battle_memory},
      {"million", compare_million},          {"recovery", compare_recovery},
      {"skirmish", compare_battles},         {"speed", measure_speed},
      {"steering", compare_steering},        {"lists", compare_lists},
      {"transactions", compare_transactions}};
  std::vector<std::string> chosen{"speed",   "million",  "steering", "skirmish",    "memory",
                                  "despawn", "recovery", "lists",    "transactions"};
  Options options;

  CLI::App app("Times Orrery against yardsticks that take turns with it.", "orrery-bench");
  app.option_defaults()->always_capture_default();
  app.add_option("BENCHMARK", chosen, "Which to run")->check(CLI::IsMember(benchmarks));
  app.add_option("--workers", options.workers, "Worker counts to try, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 1024));
  app.add_option("--rounds", options.rounds, "Turns that each row gets")
      ->check(CLI::Range(1, 1000));
  app.add_option("--ticks", options.ticks, "Ticks in a turn")->check(CLI::Range(1, 100'000));
  app.add_option("--entities", options.entities, "In the million world; other sizes follow from it")
      ->check(CLI::Range(1, 50'000'000));
  app.add_option("--units", options.units, "In skirmish's larger battle; memory has a hundredth")
      ->check(CLI::Range(1000, 10'000'000));
  app.add_option("--groups", options.groups, "Which of speed's rows, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(Options().groups));
  app.add_option("--shape", options.shape, "Only the shapes whose names contain this");
  app.add_option("--chart", options.chart, "Also draw speed's table, as SVG")->type_name("FILE");
  app.footer(
      "Exits with 0 if every result was right, whether or not the targets for speed were met.\n\n"
      "Examples:\n"
      "  orrery-bench speed --chart speed.svg\n"
      "  orrery-bench million --workers 2 --entities 10000000 --ticks 50");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!options.chart.empty() && std::ranges::count(chosen, "speed") == 0) {
    app.exit(CLI::RequiresError("--chart", "the benchmark speed"));
    return 2;
  }

  for (const std::string& name : chosen) benchmarks.at(name)(options);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "orrery-bench: " << error.what() << '\n';
  return 1;
}
