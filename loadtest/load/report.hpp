#pragma once

#include <string>
#include <vector>

namespace orrery::load {

/// The smallest sample that at least `fraction` of them do not exceed. NaN if there is none.
double percentile(std::vector<double> samples, double fraction);

/// A run's figures, and the gates on them. A figure's name is its JSON key, with the unit last.
class Report {
 public:
  enum class Bound { none, at_most, at_least };
  struct Gate {
    Bound bound;
    double limit;
    /// Whether passing depends on the machine's speed.
    bool timing;
  };

  /// Without `timing_gates`, figures that depend on the machine's speed are shown but not judged.
  explicit Report(bool timing_gates) : timing_gates_(timing_gates) {}

  /// A value that could not be measured is NaN, which misses any gate.
  void add(std::string name, double value, Gate gate = {Bound::none, 0, false});

  [[nodiscard]] bool passed() const;
  [[nodiscard]] std::string table() const;
  [[nodiscard]] std::string json() const;

 private:
  struct Figure {
    std::string name;
    double value;
    Gate gate;

    [[nodiscard]] bool passed() const;
  };

  bool timing_gates_;
  std::vector<Figure> figures_;
};

constexpr Report::Gate must_be_zero{Report::Bound::at_most, 0, false};

/// A rate is held when it is within 1%, which allows for where a run starts and ends.
constexpr Report::Gate must_hold(double rate) {
  return {Report::Bound::at_least, rate * 0.99, true};
}

}  // namespace orrery::load
