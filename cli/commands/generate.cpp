#include "cli/commands/commands.hpp"
#include "cli/typescript_emitter.hpp"

namespace orrery::cli {
namespace {

ExitCode run_generate(const Invocation& invocation) {
  const Words& words = invocation.operands();
  if (words[0] != "typescript")
    reject("cannot generate \"{}\"; the only language is typescript", words[0]);
  if (words.size() > 2) reject("generate takes a language, and at most one file");
  const std::string path = words.size() > 1 ? words[1] : "-";
  const auto response = invocation.daemon().call(v1::GetPlayerSchemaRequest());
  const std::string code = emit_typescript(response.json());
  if (path != "-") write_file(path, code);
  if (invocation.print_if_json(response)) return ExitCode::ok;
  if (path == "-") {
    write_output(code);
  } else {
    print_line("wrote " + path);
  }
  return ExitCode::ok;
}

}  // namespace

Command generate_command() {
  return {.name = "generate",
          .summary = "Write the types that players see and send, for the TypeScript client",
          .operands = {"typescript [FILE]", "The language, and a file instead of standard output",
                       1, Operands::any},
          .examples = {"generate typescript src/game.ts"},
          .run = run_generate};
}

}  // namespace orrery::cli
