#include <CLI/CLI.hpp>
#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>

#include "client/endpoint_flags.hpp"
#include "load/run.hpp"

namespace {

constexpr int missed_a_gate = 1;
constexpr int could_not_run = 2;

std::atomic<bool> interruption_requested = false;

// The first signal ends the run early, with its clean-up and report; a second ends the process.
void request_interruption(int number) {
  interruption_requested = true;
  std::signal(number, SIG_DFL);
}

void declare_options(CLI::App& app, orrery::load::Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("--target", options.endpoint.target, "Load this daemon instead of starting one")
      ->type_name("HOST:PORT");
  orrery::client::declare_access_flags(app, options.endpoint);
  app.add_option("--seconds", options.seconds, "How long to measure")->check(CLI::Range(1, 86'400));
  app.add_option("--rate", options.churn.rate,
                 "Spawns a second, and as many despawns; 0 for no churn")
      ->check(CLI::Range(0, 10'000'000));
  app.add_option("--batch", options.churn.batch, "Entities a call")->check(CLI::Range(1, 500'000));
  app.add_option("--streams", options.churn.streams, "Observe streams to check")
      ->check(CLI::Range(0, 1'000));
  app.add_option("--bundle", options.churn.bundle, "What to spawn");
  app.add_flag_callback(
      "--no-timing-gates", [&options] { options.timing_gates = false; },
      "Judge correctness alone, for a slow or busy machine");
  app.footer(
      "Flags after -- go to the daemon that it starts.\n"
      "Exits with 0 if every gate is met, 1 if one is missed, and 2 if it could not run.\n\n"
      "Examples:\n"
      "  orrery-load\n"
      "  orrery-load --seconds 10 --json -- --workers 1 --set million.entities=100000\n"
      "  orrery-load --target 127.0.0.1:7460\n"
      "  orrery-load gateways --views 1000 --stalled\n"
      "  orrery-load handoffs -- --set traders.count=1000\n"
      "  orrery-load players --players 500 --crowd\n"
      "  orrery-load transfers --refused 10");
}

CLI::App* declare_gateways(CLI::App& app, orrery::load::GatewayOptions& options) {
  CLI::App* mode = app.add_subcommand(
      "gateways", "Also keep and check the Watch views of gateways, and send their inputs");
  mode->fallthrough();
  mode->add_option("--gateways", options.gateways, "Watch streams")->check(CLI::Range(1, 1'000));
  mode->add_option("--views", options.views, "Views over all of them")
      ->check(CLI::Range(1, 1'000'000));
  mode->add_option("--held", options.held, "About how many entities a view holds")
      ->check(CLI::Range(1, 1'000'000));
  mode->add_option("--every-ticks", options.every_ticks, "Ticks between frames")
      ->check(CLI::Range(1, 600));
  mode->add_option("--inputs", options.inputs, "Steer inputs a second")
      ->check(CLI::Range(0, 1'000'000));
  mode->add_flag("--stalled{1}", options.stalled,
                 "Add a gateway that reads nothing until the end; --stalled=N adds N")
      ->check(CLI::Range(0, 1'000));
  mode->add_flag("--crowd", options.crowd, "Put all views on one spot");
  return mode;
}

CLI::App* declare_transfers(CLI::App& app, orrery::load::TransferOptions& options) {
  CLI::App* mode = app.add_subcommand(
      "transfers",
      "Instead, send durable transfers to the plugin bank, kill it and check its gold");
  mode->fallthrough();
  mode->add_option("--transfers", options.rate, "Transfers a second; 0 for as many as are answered")
      ->check(CLI::Range(0, 100'000'000));
  mode->add_option("--callers", options.callers, "Connections, each with one call at a time")
      ->check(CLI::Range(1, 1'000));
  mode->add_option("--per-call", options.per_call, "Transfers a call")
      ->check(CLI::Range(1, 100'000));
  mode->add_option("--refused", options.refused_percent, "Percent that ask for too much gold")
      ->check(CLI::Range(0.0, 100.0));
  return mode;
}

CLI::App* declare_players(CLI::App& app, orrery::load::PlayerOptions& options) {
  CLI::App* mode = app.add_subcommand(
      "players", "Instead, connect players over WebSocket, steer them and check their copies");
  mode->fallthrough();
  mode->add_option("--players", options.players, "Connections")->check(CLI::Range(1, 20'000));
  mode->add_option("--held", options.held, "Entities that a player sees")
      ->check(CLI::Range(1, 10'000));
  mode->add_option("--inputs", options.inputs, "Inputs a second from each player")
      ->check(CLI::Range(0, 100));
  mode->add_flag("--crowd", options.crowd, "Put all players in one spot");
  return mode;
}

CLI::App* declare_hand_offs(CLI::App& app, orrery::load::HandOffOptions& options) {
  CLI::App* mode = app.add_subcommand(
      "handoffs", "Instead, move traders between two worlds, and check that none is lost");
  mode->fallthrough();
  mode->add_option("--second-target", options.second_target,
                   "With --target, load these two daemons instead of starting any")
      ->type_name("HOST:PORT");
  return mode;
}

/// Only `gateways` keeps the churn.
void refuse_churn_flags(const CLI::App& app, const CLI::App& mode) {
  if (!mode.parsed()) return;
  for (const char* name : {"--rate", "--batch", "--streams", "--bundle"}) {
    if (app.count(name) != 0) throw CLI::ExcludesError(mode.get_name(), name);
  }
}

/// The modes `transfers` and `players` need a daemon of their own.
void refuse_target(const CLI::App& app, const CLI::App& mode) {
  if (mode.parsed() && app.count("--target") != 0) {
    throw CLI::ExcludesError(mode.get_name(), "--target");
  }
}

void require_both_targets_or_none(const CLI::App& app, const CLI::App& hand_offs) {
  if (hand_offs.parsed() && app.count("--target") != hand_offs.count("--second-target")) {
    throw CLI::ValidationError("handoffs takes both --target and --second-target, or neither");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Runs the million world under churn, checks its streams and times its ticks.",
               "orrery-load");
  orrery::load::Options options;
  bool json = false;
  declare_options(app, options);
  app.add_flag("--json", json, "Print the figures as JSON");
  orrery::load::GatewayOptions gateway_options;
  const CLI::App* gateways = declare_gateways(app, gateway_options);
  orrery::load::TransferOptions transfer_options;
  const CLI::App* transfers = declare_transfers(app, transfer_options);
  orrery::load::PlayerOptions player_options;
  const CLI::App* players = declare_players(app, player_options);
  orrery::load::HandOffOptions hand_off_options;
  const CLI::App* hand_offs = declare_hand_offs(app, hand_off_options);
  app.require_subcommand(0, 1);
  // The daemon's flags are split off here, because CLI11 would read -- as the end of the
  // subcommand.
  char** const separator = std::find(argv, argv + argc, std::string_view("--"));
  if (separator != argv + argc) options.daemon_flags.assign(separator + 1, argv + argc);
  try {
    app.parse(static_cast<int>(separator - argv), argv);
    for (const CLI::App* mode : {transfers, players, hand_offs}) refuse_churn_flags(app, *mode);
    for (const CLI::App* mode : {transfers, players}) refuse_target(app, *mode);
    require_both_targets_or_none(app, *hand_offs);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : could_not_run;
  }
  if (!options.endpoint.target.empty() && !options.daemon_flags.empty()) {
    app.exit(CLI::ExcludesError("--target", "flags for a daemon"));
    return could_not_run;
  }
  if (gateways->parsed()) options.gateways = gateway_options;
  if (transfers->parsed()) options.transfers = transfer_options;
  if (players->parsed()) options.players = player_options;
  if (hand_offs->parsed()) options.hand_offs = hand_off_options;

  std::signal(SIGINT, request_interruption);
  std::signal(SIGTERM, request_interruption);
  const orrery::load::Report report = orrery::load::run(options, interruption_requested);
  std::cout << (json ? report.json() : report.table());
  return report.passed() ? 0 : missed_a_gate;
} catch (const std::exception& error) {
  std::cerr << "orrery-load: " << error.what() << '\n';
  return could_not_run;
}
