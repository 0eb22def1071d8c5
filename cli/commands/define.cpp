#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <span>

#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/syntax/assignment.hpp"

namespace orrery::cli {
namespace {

constexpr const char* field_types =
    "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 entity string bytes";

v1::Kind parse_kind(const std::string& name) {
  for (const v1::Kind kind :
       {v1::KIND_COMPONENT, v1::KIND_SPARSE_COMPONENT, v1::KIND_RELATION, v1::KIND_RESOURCE}) {
    if (name == kind_name(kind)) return kind;
  }
  reject("--kind takes component, sparse, relation or resource, not \"{}\"", name);
}

v1::Field parse_field(const std::string& word) {
  const Words halves = absl::StrSplit(word, absl::MaxSplits('=', 1));
  const Words declared = absl::StrSplit(halves[0], ':');
  if (declared.size() != 2) reject("cannot read \"{}\"; write FIELD:TYPE[=DEFAULT]", word);
  v1::FieldType type{};
  if (!v1::FieldType_Parse("FIELD_TYPE_" + absl::AsciiStrToUpper(declared[1]), &type)) {
    reject("unknown field type \"{}\"; the types are {}", declared[1], field_types);
  }
  v1::Field field;
  field.set_name(declared[0]);
  field.set_type(type);
  if (halves.size() == 2) *field.mutable_default_value() = parse_value(halves[1], type);
  return field;
}

ExitCode run_define(const Invocation& invocation) {
  v1::DefineTypeRequest request;
  v1::Schema& schema = *request.mutable_schema();
  schema.set_name(invocation.operands().at(0));
  schema.set_kind(parse_kind(invocation.value("--kind").value_or("component")));
  schema.set_cascade(invocation.has("--cascade"));
  for (const std::string& word : std::span(invocation.operands()).subspan(1)) {
    *schema.add_fields() = parse_field(word);
  }
  if (!invocation.print_if_json(send_write(invocation, request))) {
    print_line("defined " + schema.name());
  }
  return ExitCode::ok;
}

}  // namespace

Command define_command() {
  return {
      .name = "define",
      .summary = "Define a type, with no plugin",
      .operands = {"WORD", "Its name, then FIELD:TYPE[=DEFAULT] for each field", 1, Operands::any},
      .flags = with_write_flags(
          {{"--kind", "KIND", "component (the default), sparse, relation or resource"},
           {"--cascade", "", "For a relation: despawning a target despawns its sources"}}),
      .details = fmt::format("Field types: {}\nA string or bytes needs another --kind than "
                             "component. Dots nest fields, and indices make arrays.",
                             field_types),
      .examples = {"define Frozen", "define Mana current:f32=50 max:f32=50",
                   "define Waypoint at.{x,y,z}:f32 slots.{0..3}:u16",
                   "define Label text:string --kind sparse",
                   "define ChildOf --kind relation --cascade"},
      .run = run_define};
}

}  // namespace orrery::cli
