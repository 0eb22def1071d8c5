#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace orrery::bench {

/// One row of the table of speed targets.
struct Score {
  enum class Bound { none, at_most, at_least };

  std::string work;
  /// With their units.
  std::string ours;
  std::string theirs;
  double result = 0;
  /// What follows the result's number: " times", "%".
  std::string unit = " times";
  Bound bound = Bound::at_most;
  double limit = 0;

  /// Of what the target allows: above 1 is a miss.
  [[nodiscard]] double share() const {
    return bound == Bound::at_least ? limit / result : result / limit;
  }
};

class Scoreboard {
 public:
  void add(Score score) { scores_.push_back(std::move(score)); }
  /// For two amounts in one unit, whose ratio may be at most `limit`, if there is one.
  void add_ratio(const std::string& work, double ours, double theirs, const std::string& unit,
                 const std::string& yardstick, std::optional<double> limit);
  void note(const std::string& text) { notes_ += text + '\n'; }

  void print() const;
  /// An SVG with a bar for each target.
  void draw(std::ostream& out) const;

 private:
  std::vector<Score> scores_;
  std::string notes_;
};

}  // namespace orrery::bench
