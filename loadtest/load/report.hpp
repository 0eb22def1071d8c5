#pragma once

#include <string>
#include <vector>

namespace orrery::load {

/// Returns the smallest sample that at least `fraction` of the samples do not exceed, or NaN if
/// there are no samples.
double percentile(std::vector<double> samples, double fraction);

/// Collects a run's figures and checks each against its gate. A figure's name is its JSON key, and
/// ends with its unit.
class Report {
 public:
  enum class Bound { none, at_most, at_least };
  /// Gives the limit that a figure must meet for the run to pass.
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
constexpr Report::Gate must_hold_rate(double rate) {
  return {Report::Bound::at_least, rate * 0.99, true};
}

}  // namespace orrery::load
