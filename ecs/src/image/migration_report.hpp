#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/shape.hpp"
#include "schedule/migration_hints.hpp"

namespace orrery::detail {

/// Gathers what a migration did and what it would lose. Paths are shown without their indices, so
/// the elements of an array share one line.
class MigrationReport {
 public:
  MigrationReport(const MigrationHints& hints, bool enums_have_names)
      : hints_(hints), enums_have_names_(enums_have_names) {}

  [[nodiscard]] const MigrationHints& hints() const { return hints_; }
  /// False for an image of format 1, which holds every enum as a plain integer.
  [[nodiscard]] bool enums_have_names() const { return enums_have_names_; }
  [[nodiscard]] bool may_discard(std::string_view path) const;

  void note(std::string_view path, const std::string& what);
  /// Records that a stored value has no place. `why` follows the path in a sentence, as "is gone"
  /// does. A discard of `path` or of `other_path` allows the loss.
  void lose(std::string_view path, const std::string& why, std::string_view other_path = {});
  /// Records that the field at `place` holds a name of an enum that is gone.
  void lose_name(const std::string& name, std::string_view place);
  /// Notes what `lose` would refuse, since the same build may meet such a value another time.
  void warn(std::string_view path, const std::string& why, std::string_view other_path = {});
  /// Records a rename whose type is unknown, as a likely cause of any loss.
  void add_unmatched_rename(const std::string& from) { unmatched_renames_.push_back(from); }

  /// Notes that a rename applies to the enum at `path`. Throws if it applies to another enum of
  /// that name too, and may not be meant for both, since one of them keeps the old name.
  void require_one_enum(const MigrationHints::Rename& rename, const Enum& renamed,
                        const std::string& path, bool keeps_old_name);

  [[nodiscard]] bool has_losses() const { return !losses_.empty(); }
  /// Names the first few losses that were not allowed, with their reasons.
  [[nodiscard]] std::string describe_losses() const;
  /// Throws if a loss was not allowed, naming each one. Otherwise returns the notes.
  [[nodiscard]] std::vector<std::string> finish() const;

 private:
  struct RenamedEnum {
    Enum names;
    std::string path;
    bool keeps_old_name;
  };

  const MigrationHints& hints_;
  std::map<const MigrationHints::Rename*, RenamedEnum> renamed_enums_;
  bool enums_have_names_;
  std::vector<std::string> notes_;
  std::set<std::string> noted_;
  /// The first reason that was given for each path.
  std::map<std::string, std::string> losses_;
  /// For each name in `losses_` that is an enum's, the fields that hold it.
  std::map<std::string, std::set<std::string>> holders_;
  std::map<std::string, std::string> warnings_;
  std::vector<std::string> unmatched_renames_;
};

/// A loss that is reported when the first value meets it.
class PossibleLoss {
 public:
  PossibleLoss(MigrationReport& report, std::string path, std::string why,
               std::string other_path = {})
      : report_(&report),
        path_(std::move(path)),
        why_(std::move(why)),
        other_path_(std::move(other_path)) {}

  [[nodiscard]] bool has_occurred() const { return occurred_; }
  void occur() {
    if (!occurred_) report_->lose(path_, why_, other_path_);
    occurred_ = true;
  }

 private:
  MigrationReport* report_;
  std::string path_;
  std::string why_;
  std::string other_path_;
  bool occurred_ = false;
};

}  // namespace orrery::detail
