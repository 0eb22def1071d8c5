#include "cli/command_line.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <orrery/host/suggestion.hpp>

#include "cli/terminal/output.hpp"
#include "client/endpoint_flags.hpp"

namespace orrery::cli {
namespace {

constexpr const char* overview = R"(Examples:
  orreryctl new treasure
  orreryctl status
  orreryctl describe
  orreryctl spawn Character Health.current=40
  orreryctl query Transform.position 'Health.current<50'
  orreryctl top --target game-0.example.com:7460 --tls-ca ca.pem --token-file token

`orreryctl COMMAND --help` has each command's flags and examples. The flags above go before or after
the command, and those from --target to --insecure have variables: ORRERYCTL_TARGET,
ORRERYCTL_TOKEN_FILE, ORRERYCTL_TLS_CA and so on.

Exit codes: 0 done, 1 other failure, 2 wrong command, name or value, 3 refused by the world,
4 not found, 5 unreachable, unavailable or timed out, 6 access denied, 7 not serving.)";

/// Formats the help without CLI11's notes on each option, such as its environment variable, which
/// would break the alignment.
class TerseFormatter final : public CLI::Formatter {
 public:
  TerseFormatter() {
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Words");
    column_width(26);
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_expected_min() == 0 ? "" : ' ' + option->get_type_name();
  }
};

void declare_global_flags(CLI::App& app, CommandLine& line) {
  std::vector<CLI::Option*> options{
      app.add_option("--target", line.endpoint.target,
                     "The daemon, or a cluster's, with commas; 127.0.0.1:7460 by default")
          ->type_name("HOST:PORT"),
      app.add_option("--timeout", line.timeout_seconds,
                     "How long to wait for an answer; 30 by default, and 0 for ever")
          ->type_name("SECONDS")};
  for (CLI::Option* option : client::declare_access_flags(app, line.endpoint)) {
    options.push_back(option);
  }
  for (CLI::Option* option : options) {
    const std::string name = absl::StrReplaceAll(option->get_lnames().at(0), {{"-", "_"}});
    option->envname("ORRERYCTL_" + absl::AsciiStrToUpper(name))->take_last();
  }
  app.add_flag("--json", line.json, "Print each response as proto JSON, on one line");
  app.set_version_flag("--version", "orreryctl " ORRERY_VERSION, "Print the version");
}

void declare_command(CLI::App& app, const Command& command, CommandLine& line) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary)->group("Commands");
  if (command.operands.maximum != 0) {
    parser.add_option(command.operands.name, line.operands, command.operands.help)
        ->type_name("")
        ->expected(command.operands.maximum)
        ->allow_extra_args(command.operands.maximum == Operands::any)
        ->required(command.operands.minimum > 0);
  }
  for (const Flag& flag : command.flags) {
    if (flag.value.empty()) {
      parser.add_flag(flag.name)->description(flag.help)->disable_flag_override();
    } else {
      parser.add_option(flag.name)->description(flag.help)->type_name(flag.value)->take_all();
    }
  }
  std::string footer = command.details.empty() ? "Examples:" : command.details + "\n\nExamples:";
  for (const std::string& example : command.examples) footer += "\n  orreryctl " + example;
  parser.footer(footer +
                "\n\n`orreryctl --help` has the global flags, such as --target and --json.");
}

/// Rejects the first word that CLI11 did not recognise. CLI11's own error would list the words
/// backwards, and suggest nothing.
void reject_unparsed(const CLI::App& app, const Command* command,
                     std::span<const Command> commands) {
  Words unparsed = app.remaining(true);
  std::erase(unparsed, "--");
  if (unparsed.empty()) return;
  const std::string& word = unparsed.front();
  Words known;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
    if (command != nullptr) {
      for (const Flag& flag : command->flags) known.push_back(flag.name);
    }
    reject("unknown flag {}{}", word, host::suggestion(word, known, "--help lists them"));
  }
  if (command != nullptr) reject("{} does not expect \"{}\"", command->name, word);
  for (const Command& other : commands) known.push_back(other.name);
  reject("unknown command \"{}\"{}", word,
         host::suggestion(word, known, "`orreryctl --help` lists them"));
}

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, char** argv,
                                              std::span<const Command> commands) {
  CommandLine line;
  line.endpoint.adds_request_ids = true;
  CLI::App app("Starts a game's project, and inspects and controls a running orreryd.",
               "orreryctl");
  app.set_help_flag("-h,--help", "Print this help");
  app.require_subcommand(0, 1)->fallthrough()->allow_extras();
  app.formatter(std::make_shared<TerseFormatter>());
  declare_global_flags(app, line);
  for (const Command& command : commands) declare_command(app, command, line);
  app.footer(overview);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    write_output(app.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    print_line(version.what());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    reject("{}", error.what());
  }

  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) line.command = &command;
  }
  reject_unparsed(app, line.command, commands);
  if (line.command == nullptr) reject("name a command; `orreryctl --help` lists them");
  for (const Flag& flag : line.command->flags) {
    line.flags[flag.name] =
        app.get_subcommand(line.command->name)->get_option(flag.name)->results();
  }
  return line;
}

}  // namespace orrery::cli
