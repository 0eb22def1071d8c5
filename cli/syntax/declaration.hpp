#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/syntax/catalog.hpp"
#include "cli/syntax/part.hpp"

// A field is declared as `NAME:TYPE[=DEFAULT]`. A container's type runs on through further colons,
// as in `prices:map:string:u32`, so that no character of it means anything to a shell.
namespace orrery::cli {

inline constexpr const char* scalar_types =
    "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 entity string bytes";

/// Parses `NAME[:INTEGER]=A,B[=VALUE],...` into a field that has the enum. A name with no value has
/// the number, or for flags the bit, after the one before it.
v1::Field parse_enum(const std::string& word, v1::Enumeration::Kind kind);

/// Parses the fields of a type. A word whose name leads into an earlier `struct` declares a member
/// of that struct. A type's name that is not built in is looked up in `enums`, and then among the
/// enums of the catalog.
Fields parse_fields(std::span<const std::string> words, std::span<const v1::Field> enums,
                    const Catalog& catalog);

/// Spells a field's type as `define` takes it: "f32", "Item", "array:4:struct" and so on.
std::string format_shape(const v1::Field& shape);

/// Returns the struct that a shape is, or that its containers hold. Returns null if there is none.
const v1::Field* struct_within(const v1::Field& shape);

}  // namespace orrery::cli
