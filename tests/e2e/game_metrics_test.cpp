#include "allotment_fixture.hpp"

namespace orrery::e2e {

TEST_CASE_METHOD(AllotmentFixture, "a game's counter only rises, and its metrics follow reloads") {
  using Samples = std::map<std::string, double>;
  const auto game_metrics = [&] {
    Samples samples = daemon->metrics();
    std::erase_if(samples, [](const auto& sample) { return !sample.first.starts_with("game_"); });
    return samples;
  };
  const auto set_market = [&](int sold, int price) {
    daemon->call<UpdateRequest>("{resources: {Market: {sold: $0, price: $1}}}", sold, price);
  };
  const std::string sold = "game_allotment_sold_total";
  start();
  CHECK(game_metrics() == Samples{{sold, 0}, {"game_allotment_price", 3}});
  set_market(10, -4);
  CHECK(game_metrics() == Samples{{sold, 10}, {"game_allotment_price", -4}});
  set_market(2, 5);
  CHECK(game_metrics().at(sold) == 10);
  set_market(5, 5);
  CHECK(game_metrics().at(sold) == 13);

  install("mending");
  reload();
  set_market(6, 7);
  CHECK(game_metrics() == Samples{{sold, 14}, {"game_allotment_cost", 7}});

  crash_and_start();
  CHECK(game_metrics() == Samples{{sold, 0}, {"game_allotment_cost", 7}});
  set_market(8, 7);
  CHECK(game_metrics().at(sold) == 2);

  const std::string page = daemon->scrape();
  CHECK_THAT(page, Contains("# HELP " + sold + " Crops sold.\\nA \\\\ stays \uFFFD text.\n# TYPE " +
                            sold + " counter\n"));
  const ProcessResult lint =
      run({"sh", "-c", "promtool check metrics < \"$0\"", folder.write("page", page)});
  INFO(lint.output << lint.errors);
  CHECK(lint.exit_code == 0);
}

TEST_CASE_METHOD(AllotmentFixture, "two metrics that would be exported as one are refused") {
  install("clashing");
  CHECK_THAT(
      startup_error(flags({"--check", "--log-level", "warn"})),
      Contains("sold_total of the plugin allotment would both be game_allotment_sold_total"));
}

}  // namespace orrery::e2e
