#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/syntax/field_group.hpp"
#include "cli/syntax/input_value.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

v1::Input new_input(const v1::Schema& type) {
  if (type.kind() != v1::KIND_INPUT) {
    reject("the {} {} is not an input", kind_name(type.kind()), type.name());
  }
  v1::Input input;
  input.set_type(type.name());
  *input.mutable_value() = default_input(type);
  return input;
}

v1::EmitRequest inputs_of(const Words& words, const Catalog& catalog) {
  v1::EmitRequest request;
  v1::Input* input = nullptr;
  for (const std::string& word : words) {
    Term term = parse_term(word);
    if (input == nullptr || term.bare()) {
      input = &(*request.add_inputs() = new_input(catalog.type(term)));
    } else if (term.name != input->type()) {
      term = parse_term(input->type() + '.' + word);
    }
    assign_input(term, catalog.type(input->type()), *input->mutable_value());
  }
  return request;
}

void print_verdicts(const v1::EmitRequest& request, const v1::EmitResponse& response,
                    const Catalog& catalog, ValueFormatter values) {
  Table table;
  for (int i = 0; i < std::min(response.verdicts_size(), request.inputs_size()); ++i) {
    const v1::Verdict& verdict = response.verdicts(i);
    const v1::Schema& type = catalog.type(request.inputs(i).type());
    std::string outcome = absl::AsciiStrToLower(
        absl::StripPrefix(v1::Verdict::Outcome_Name(verdict.outcome()), "OUTCOME_"));
    if (!verdict.reason().empty()) outcome += ": " + verdict.reason();
    if (verdict.has_reply()) {
      outcome += "  " + format_struct(verdict.reply(), type.reply_fields(), values);
    }
    if (verdict.omitted()) outcome += "  <the reason and the reply are too large>";
    table.add({type.name(), outcome});
  }
  write_output(table.take_text());
  values.explain_cuts();
}

ExitCode run_emit(const Invocation& invocation) {
  const Catalog catalog(invocation.daemon());
  v1::EmitRequest request = inputs_of(invocation.operands(), catalog);
  if (const auto sender = invocation.unsigned_value("--sender", 1, UINT64_MAX)) {
    for (v1::Input& input : *request.mutable_inputs()) input.set_sender(*sender);
  }
  request.set_skip_verdicts(invocation.has("--skip-verdicts"));
  if (!request.skip_verdicts() && invocation.daemon().call(v1::GetStatusRequest()).paused()) {
    print_note("the world is paused, so the verdicts wait for a step; --skip-verdicts does not");
  }
  const auto response = send_write(invocation, request);
  if (!invocation.print_if_json(response)) {
    if (request.skip_verdicts()) {
      print_line("queued " + format_count(request.inputs_size(), "input", "inputs"));
    }
    print_verdicts(request, response, catalog, {invocation, ValueFormatter::Width::line});
  }
  const auto accepted =
      std::ranges::count(response.verdicts(), v1::Verdict::OUTCOME_ACCEPTED, &v1::Verdict::outcome);
  return accepted == response.verdicts_size() ? ExitCode::ok : ExitCode::refused;
}

}  // namespace

Command emit_command() {
  return {.name = "emit",
          .summary = "Hand inputs to game logic, and show its verdicts and replies",
          .operands = {"WORD", "Each input's type, then its FIELD=VALUE words", 1, Operands::any},
          .flags = with_write_flags(
              {{"--sender", "ID",
                "Send each input for this entity, which its handler gets as sender()"},
               {"--skip-verdicts", "", "Answer once the inputs are queued"},
               full_flag}),
          .details =
              "A field that is left out has its default. Exits with 3 unless every input is\n"
              "accepted.",
          .examples = {"emit Join name=Ada team=1",
                       "emit Recruit commander=4294967296 size=5 at=10,-20",
                       "emit --sender 4294967296 Transfer to=4294967297 gold=25",
                       "emit Trade 'offer=[{id:sword,count:2}]' wants.potion=3",
                       "emit Steer entity=4294967296 x=1 Steer entity=4294967297 z=-1"},
          .run = run_emit};
}

}  // namespace orrery::cli
