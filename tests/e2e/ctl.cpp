#include "ctl.hpp"

#include <iomanip>
#include <sstream>

namespace orrery::e2e {

Arguments Ctl::command(const std::string& line) const {
  Arguments words = program;
  std::istringstream stream(line);
  for (std::string word; stream >> std::quoted(word, '\'');) words.push_back(word);
  return words;
}

std::string Ctl::output_of(const std::string& line) const {
  const ProcessResult outcome = run(command(line));
  INFO(line << ": " << outcome.errors);
  REQUIRE(outcome.exit_code == 0);
  return outcome.output;
}

void await_text(client::Process& process, const std::string& text) {
  const auto printed = [&] { return Contains(text).match(process.output() + process.errors()); };
  wait_until([&] { return printed() || process.exit_code(); }, test_timeout);
  REQUIRE_THAT(process.output() + process.errors(), Contains(text));
}

Lines table_lines(const std::string& table) {
  Lines lines;
  for (const std::string& line : lines_of(table)) {
    std::string& cells = lines.emplace_back();
    std::istringstream stream(line);
    for (std::string word; stream >> word;) cells += (cells.empty() ? "" : " ") + word;
  }
  return lines;
}

}  // namespace orrery::e2e
