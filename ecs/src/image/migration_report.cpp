#include "image/migration_report.hpp"

#include <algorithm>

#include "image/hint_paths.hpp"
#include "orrery/host/data_loss.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

std::string gone_but_held_by(const std::set<std::string>& places) {
  std::string why = "is gone, and ";
  std::size_t left = places.size();
  for (const std::string& place : places) {
    why += place;
    if (--left != 0) why += left == 1 ? " and " : ", ";
  }
  return why + (places.size() == 1 ? " holds it" : " hold it");
}

}  // namespace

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

void MigrationReport::lose_name(const std::string& name, std::string_view place) {
  if (may_discard(name) || may_discard(place)) {
    return lose(name, gone_but_held_by({without_indices(place)}), place);
  }
  std::set<std::string>& places = holders_[name];
  if (places.insert(without_indices(place)).second) losses_[name] = gone_but_held_by(places);
}

void MigrationReport::warn(std::string_view path, const std::string& why,
                           std::string_view other_path) {
  if (!may_discard(path) && !may_discard(other_path)) warnings_.emplace(without_indices(path), why);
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

std::string MigrationReport::describe_losses() const {
  constexpr std::size_t max_named = 20;
  std::string text;
  std::size_t named = 0;
  for (const auto& [path, why] : losses_) {
    if (named != 0) text += "; ";
    if (named++ == max_named) {
      return text + "and " + std::to_string(losses_.size() - max_named) + " more";
    }
    text.append(path).append(" ").append(why);
  }
  return text;
}

std::vector<std::string> MigrationReport::finish() const {
  if (losses_.empty()) {
    std::vector<std::string> notes = notes_;
    for (const auto& [path, why] : warnings_) {
      notes.emplace_back(path).append(": ").append(why).append(
          ", so its values would be lost if any were stored or queued");
    }
    return notes;
  }
  std::string message = "stored data would be lost: " + describe_losses() + "; ";
  std::vector<std::string> names;
  names.reserve(losses_.size());
  for (const auto& [path, why] : losses_) names.push_back(path);
  for (const std::string& from : unmatched_renames_) {
    message += "the rename of " + quote(from) + " did nothing, since it names no type; ";
  }
  if (!unmatched_renames_.empty()) {
    message +=
        "a struct's member is renamed at each place that holds it, as in "
        "\"Inventory.stacks.count\"; ";
  }
  message += "in the plugin's build function, say app.rename(" + quote(names[0]) +
             ", NEW_NAME) to keep it, or app.discard(" + quote(names[0]) + ") to let it go";
  throw host::DataLoss(message, std::move(names));
}

}  // namespace orrery::detail
