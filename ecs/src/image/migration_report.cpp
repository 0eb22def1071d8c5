#include "image/migration_report.hpp"

#include <algorithm>

#include "image/hint_paths.hpp"
#include "orrery/host/data_loss.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {

bool MigrationReport::may_discard(std::string_view path) const {
  return std::ranges::any_of(hints_.discards,
                             [&](const std::string& outer) { return lies_within(path, outer); });
}

void MigrationReport::note(std::string_view path, const std::string& what) {
  std::string line = without_indices(path) + ": " + what;
  if (noted_.insert(line).second) notes_.push_back(std::move(line));
}

void MigrationReport::lose(std::string_view path, const std::string& why,
                           std::string_view other_path) {
  if (may_discard(path) || may_discard(other_path)) return note(path, "discarded, since it " + why);
  losses_.emplace(without_indices(path), why);
}

void MigrationReport::require_one_enum(const MigrationHints::Rename& rename, const Enum& renamed,
                                       const std::string& path, bool keeps_old_name) {
  const RenamedEnum& first =
      renamed_enums_.try_emplace(&rename, RenamedEnum{renamed, path, keeps_old_name}).first->second;
  if (first.names == renamed || !(first.keeps_old_name || keeps_old_name)) return;
  throw failed_precondition("the rename of " + rename.from + " fits the enums of both " +
                            first.path + " and " + path +
                            "; put the field in place of the enum's name, as in " +
                            quote(path + rename.from.substr(rename.from.rfind("::"))));
}

std::vector<std::string> MigrationReport::finish() const {
  if (losses_.empty()) return notes_;
  constexpr std::size_t max_named = 20;
  std::string message = "stored data would be lost: ";
  std::vector<std::string> names;
  for (const auto& [path, why] : losses_) {
    if (names.size() < max_named) message.append(path).append(" ").append(why).append("; ");
    names.push_back(path);
  }
  if (names.size() > max_named) {
    message += "and " + std::to_string(names.size() - max_named) + " more; ";
  }
  message += "in the plugin's build function, say app.rename(" + quote(names[0]) +
             ", NEW_NAME) to keep it, or app.discard(" + quote(names[0]) + ") to let it go";
  throw host::DataLoss(message, std::move(names));
}

}  // namespace orrery::detail
