#include <span>

#include "cli/commands/commands.hpp"
#include "cli/commands/write_options.hpp"
#include "cli/syntax/declaration.hpp"

namespace orrery::cli {
namespace {

constexpr const char* shape_help = R"(
  list:TYPE  optional:TYPE  array:LENGTH:TYPE  map:KEY:TYPE
  struct, whose members follow it as further fields: items:list:struct items.count:u8
  the name of an enum, from the flags above or from a type that the world has
Dots nest fields, and indices make arrays. An enum is an i32 unless it names its type, as in
Item:u8=sword,axe. Its names count from 0, or for flags by bits, unless they give a value.)";

std::vector<v1::Field> declared_enums(const Invocation& invocation) {
  std::vector<v1::Field> enums;
  for (const auto& [flag, kind] : {std::pair("--enum", v1::Enumeration::KIND_CLOSED),
                                   std::pair("--flags", v1::Enumeration::KIND_FLAGS),
                                   std::pair("--open-enum", v1::Enumeration::KIND_OPEN)}) {
    for (const std::string& word : invocation.values(flag)) {
      v1::Field shape = parse_enum(word, kind);
      const std::string& name = shape.enumeration().name();
      for (const v1::Field& other : enums) {
        if (other.enumeration().name() == name) reject("the enum {} is given twice", name);
      }
      enums.push_back(std::move(shape));
    }
  }
  return enums;
}

v1::Kind parse_kind(const std::string& name) {
  for (const v1::Kind kind :
       {v1::KIND_COMPONENT, v1::KIND_SPARSE_COMPONENT, v1::KIND_RELATION, v1::KIND_RESOURCE}) {
    if (name == kind_name(kind)) return kind;
  }
  reject("--kind takes component, sparse, relation or resource, not \"{}\"", name);
}

ExitCode run_define(const Invocation& invocation) {
  v1::DefineTypeRequest request;
  v1::Schema& schema = *request.mutable_schema();
  schema.set_name(invocation.operands().at(0));
  schema.set_kind(parse_kind(invocation.value("--kind").value_or("component")));
  schema.set_cascade(invocation.has("--cascade"));
  *schema.mutable_fields() = parse_fields(std::span(invocation.operands()).subspan(1),
                                          declared_enums(invocation), Catalog(invocation.daemon()));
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
           {"--cascade", "", "For a relation: despawning a target despawns its sources"},
           {"--enum", "NAME=A,B", "Name an enum, which takes only these; repeatable"},
           {"--flags", "NAME=A,B", "The same, for an enum that takes any union of its bits"},
           {"--open-enum", "NAME=A,B", "The same, for an enum that takes any number too"}}),
      .details = fmt::format("Field types:\n  {}{}", scalar_types, shape_help),
      .examples = {"define Frozen", "define Mana current:f32=50 max:f32=50",
                   "define Waypoint at.{x,y,z}:f32 slots.{0..3}:u16",
                   "define Label text:string --kind sparse",
                   "define Terrain tiles:array:512:array:512:u8 --kind resource",
                   "define Shop prices:map:Item:u32 owner:optional:entity --enum Item=sword,axe",
                   "define Bag items:list:struct items.id:Item items.count:u8=1",
                   "define ChildOf --kind relation --cascade"},
      .run = run_define};
}

}  // namespace orrery::cli
