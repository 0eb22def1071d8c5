#include "orrery/detail/type_key.hpp"

namespace orrery::detail {

// g++ ends a signature with "[with T = {anonymous}::Timer]", and Clang with
// "[T = (anonymous namespace)::Timer]".
std::string struct_name_in(std::string_view signature, std::string_view file) {
  constexpr std::string_view before = "T = ";
  constexpr std::string_view gcc_unnamed = "{anonymous}";
  constexpr std::string_view unnamed = "(anonymous namespace)";
  signature.remove_prefix(signature.find(before) + before.size());
  std::string name(signature.substr(0, signature.rfind(']')));
  for (std::size_t at = name.find(gcc_unnamed); at != std::string::npos;
       at = name.find(gcc_unnamed)) {
    name.replace(at, gcc_unnamed.size(), unnamed);
  }
  if (name.find(unnamed) != std::string::npos) name.append(" in ").append(file);
  return name;
}

}  // namespace orrery::detail
