#pragma once

#include <string>

namespace orrery::cli {

/// Returns a module with the types in a players' schema, as docs/typescript.md describes it.
std::string emit_typescript(const std::string& schema_json);

}  // namespace orrery::cli
