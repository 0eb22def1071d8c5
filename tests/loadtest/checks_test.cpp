#include <cmath>
#include <numeric>

#include "../catch.hpp"
#include "load/audit.hpp"
#include "load/census.hpp"
#include "load/ledger.hpp"
#include "load/report.hpp"

namespace orrery::load {
namespace {

using enum Audit::Stage;

/// Entity 7 is spawned at revision 1 and despawned at 2, and the stream delivers `stages`.
Audit::Counts audit_of(std::initializer_list<Audit::Stage> stages) {
  Audit audit;
  audit.acknowledged(Audit::Write::spawn, 1, {7});
  audit.acknowledged(Audit::Write::despawn, 2, {7});
  for (const Audit::Stage stage : stages) audit.notified(stage, 7);
  audit.reached(2);
  return audit.finish();
}

}  // namespace

TEST_CASE("the audit counts notifications that are missing, repeated or out of order") {
  const Audit::Counts complete = audit_of({spawned, added, removed, despawned});
  CHECK(complete.expected == 4);
  CHECK(complete.lost == 0);
  CHECK(complete.disordered == 0);

  CHECK(audit_of({}).lost == 4);
  CHECK(audit_of({spawned, removed, despawned}).lost == 1);
  CHECK(audit_of({spawned, added, removed}).lost == 1);
  CHECK(audit_of({spawned, added, added, removed, despawned}).disordered == 1);
  CHECK(audit_of({spawned, added, despawned, removed}).disordered == 1);
}

TEST_CASE(
    "a notification may overtake its acknowledgement, and other clients' entities are ignored") {
  Audit audit;
  audit.notified(spawned, 7);
  audit.notified(added, 7);
  audit.notified(despawned, 8);
  audit.reached(1);
  audit.acknowledged(Audit::Write::spawn, 1, {7});
  CHECK(audit.caught_up());
  const Audit::Counts counts = audit.finish();
  CHECK(counts.expected == 2);
  CHECK(counts.lost == 0);
}

TEST_CASE("a notification is lost if it comes after the stream claimed its revision, or never") {
  Audit audit;
  audit.acknowledged(Audit::Write::spawn, 5, {7});
  audit.reached(4);
  CHECK_FALSE(audit.caught_up());
  if (GENERATE(true, false)) {
    audit.reached(5);
    audit.notified(spawned, 7);
    audit.notified(added, 7);
  }
  CHECK(audit.finish().lost == 2);
}

TEST_CASE("a percentile is the sample of that rank") {
  std::vector<double> samples(200);
  std::iota(samples.rbegin(), samples.rend(), 1);
  CHECK(percentile(samples, 0.5) == 100);
  CHECK(percentile(samples, 0.99) == 198);
  CHECK(percentile(samples, 1) == 200);
  CHECK(std::isnan(percentile({}, 0.5)));
}

TEST_CASE("a report fails on a missed gate, and waiving the timing gates keeps the others") {
  const auto passes = [](bool timing_gates, double value, Report::Gate gate) {
    Report report(timing_gates);
    report.add("figure", value, gate);
    CHECK_THAT(report.table(), EndsWith(report.passed() ? "passed\n" : "FAILED\n"));
    return report.passed();
  };
  CHECK(passes(true, 59.5, must_hold_rate(60)));
  CHECK_FALSE(passes(true, 59, must_hold_rate(60)));
  CHECK_FALSE(passes(true, percentile({}, 1), must_hold_rate(60)));
  CHECK(passes(false, 59, must_hold_rate(60)));
  CHECK(passes(false, 0, must_be_zero));
  CHECK_FALSE(passes(false, 1, must_be_zero));
}

TEST_CASE("the ledger counts verdicts that were not due, and accounts that differ from it") {
  const Ledger::Transfers transfers{{0, 1, 5}, {1, 0, 21}};
  const auto settled = [&](std::initializer_list<int> refused_rows, const char* reason) {
    v1::EmitResponse response;
    v1::BatchVerdicts& batch = *response.add_batches();
    batch.set_count(2);
    for (const int row : refused_rows) {
      batch.add_rows(row);
      v1::Verdict& verdict = *batch.add_verdicts();
      verdict.set_outcome(v1::Verdict::OUTCOME_CANCELLED);
      verdict.set_reason(reason);
    }
    Ledger ledger({{7, 10}, {8, 10}});
    ledger.settle(transfers, response);
    return ledger;
  };
  CHECK(settled({}, "").counts().wrong == 1);
  CHECK(settled({0, 1}, "not enough gold").counts().wrong == 1);
  CHECK(settled({1, 2}, "not enough gold").counts().wrong == 1);
  CHECK(settled({1}, "closed").counts().wrong == 1);

  const Ledger right = settled({1}, "not enough gold");
  CHECK(right.counts().wrong == 0);
  CHECK(right.mismatches({{7, 5}, {8, 15}}) == 0);
  CHECK(right.mismatches({{7, 10}, {8, 10}}) == 2);
  CHECK(right.mismatches({{7, 5}, {9, 15}}) == 2);
}

TEST_CASE("the ledger draws transfers among all accounts, with the stated share to be refused") {
  const Ledger ledger({{7, 500}, {8, 500}, {9, 500}});
  std::mt19937_64 random(1);
  std::array<int, 9> by_pair{};
  int overdrawn = 0;
  for (const Ledger::Transfer& transfer : ledger.draw(9000, 0.1, random)) {
    ++by_pair.at(3 * transfer.from + transfer.to);
    overdrawn += transfer.gold > ledger.total() ? 1 : 0;
  }
  CHECK(std::abs(overdrawn - 900) < 150);
  for (const int count : by_pair) CHECK(std::abs(count - 1000) < 150);
}

TEST_CASE("a census finds a trader that is lost, doubled or new, and a journey counted twice") {
  const Census before{.names = {"ada", "bo"}, .journeys = 5, .arrivals = 3, .completed = 3};
  CHECK(misplaced_traders(before, before) == 0);
  CHECK(misplaced_traders(before, {.names = {"ada"}}) == 1);
  CHECK(misplaced_traders(before, {.names = {"ada", "bo", "bo"}}) == 1);
  CHECK(misplaced_traders(before, {.names = {"ada", "cy"}}) == 2);

  CHECK(miscounted_journeys(before, {.journeys = 9, .arrivals = 7, .completed = 7}) == 0);
  CHECK(miscounted_journeys(before, {.journeys = 9, .arrivals = 8, .completed = 7}) == 1);
  CHECK(miscounted_journeys(before, {.journeys = 9, .arrivals = 7, .completed = 5}) == 2);
}

}  // namespace orrery::load
