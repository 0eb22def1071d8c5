#pragma once

#include <string>

#include "orrery/v1/types.pb.h"

namespace orrery::cli {

/// Returns the name of a field's value, which is given in decimal. Flags are joined with "|". A
/// value that the names cannot spell is returned as it is, and so is that of a plain integer.
std::string enum_name(const std::string& number, const v1::Field& field);

/// Returns the decimal value of a name, or of flags joined with "|". Other text is returned as it
/// is, so that the daemon refuses it with the names that there are.
std::string enum_number(const std::string& name, const v1::Field& field);

/// Rejects a name that the enum lacks, and lists those that it has. The error calls the value
/// `owner`. A number is left to the daemon.
void reject_misspelt_enum(const std::string& text, const v1::Field& field,
                          const std::string& owner);

/// Spells the bits of an `Enumeration.Member` as a number of the field's type.
std::string enum_decimal(std::int64_t bits, const v1::Field& field);

}  // namespace orrery::cli
