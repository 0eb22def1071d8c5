#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orrery/v1/types.pb.h"

namespace orrery::cli {

/// Holds one parsed word of the form `NAME[:TARGET][.PATH][OPERATOR VALUE]`, such as `Frozen`,
/// `Health.current<10` or `Likes:4294967296.amount=3`.
struct Term {
  std::string word;
  std::string name;
  std::optional<std::uint64_t> target;
  /// The path is spelled as the daemon takes it.
  std::string path;
  std::optional<v1::Comparison::Op> op;
  std::string value;

  /// Returns whether the term has neither a path nor an operator.
  [[nodiscard]] bool bare() const { return path.empty() && !op; }
};

Term parse_term(const std::string& word);

/// Parses the values of a flag, each of which is terms with commas between them.
std::vector<Term> parse_term_lists(const std::vector<std::string>& lists);

/// Returns nothing unless the word starts with a digit, which every id does and no type's name can.
std::optional<std::uint64_t> parse_entity_id(const std::string& word);

}  // namespace orrery::cli
