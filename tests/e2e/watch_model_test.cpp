// These tests make random writes, ticks, view changes and stalls. After each step, every view's
// expected content is computed from Query by brute force. Each frame must then match the expected
// content at its stamp.

#include <algorithm>
#include <cmath>
#include <random>

#include "smallholding_fixture.hpp"

namespace orrery::e2e {
namespace {

using Views = std::map<std::uint32_t, View>;
using ViewCopies = std::map<std::uint32_t, ViewCopy>;

/// Computes what each view should hold, from Query alone.
class Oracle {
 public:
  explicit Oracle(const Daemon& daemon) : daemon_(daemon) {}

  /// Returns the content of every view that is not empty.
  ViewCopies contents(const Views& views) {
    ViewCopies copies;
    for (const auto& [id, view] : views) {
      ViewCopy copy = content(view);
      if (!copy.empty()) copies[id] = std::move(copy);
    }
    return copies;
  }

 private:
  using Point = std::vector<double>;

  template <class Visit>
  void each_table(const QueryRequest& request, Visit visit) {
    const auto stream = daemon_.client.call(request);
    while (const auto response = stream->next()) {
      for (const Table& table : response->tables()) visit(table);
    }
  }

  /// Returns the position of every entity that has all of the region's axes.
  std::map<std::uint64_t, Point> points(const Region& region) {
    std::map<std::uint64_t, Point> found;
    for (const std::string& axis : region.axes()) {
      each_table(parse<QueryRequest>("{fields: ['$0']}", axis), [&](const Table& table) {
        for (int row = 0; !table.columns().empty() && row < table.entities_size(); ++row) {
          const Column& column = table.columns(0);
          found[table.entities(row)].push_back(column.floats().empty() ? column.doubles(row)
                                                                       : column.floats(row));
        }
      });
    }
    std::erase_if(found,
                  [&](const auto& one) { return std::ssize(one.second) != region.axes_size(); });
    return found;
  }

  std::vector<std::pair<double, std::uint64_t>> inside(const Region& region,
                                                       const ViewCopy& matches) {
    auto positions = points(region);
    const Point center =
        region.follow() == 0 ? to_vector(region.center()) : positions[region.follow()];
    const auto finite = [](const Point& point) {
      return !point.empty() &&
             std::ranges::all_of(point, [](double x) { return std::isfinite(x); });
    };
    std::vector<std::pair<double, std::uint64_t>> found;
    for (const auto& [entity, point] : positions) {
      if (!finite(center) || !finite(point) || !matches.contains(entity)) continue;
      double squared = 0;
      for (std::size_t i = 0; i < point.size(); ++i) {
        squared += (point[i] - center[i]) * (point[i] - center[i]);
      }
      if (squared <= region.radius() * region.radius()) found.emplace_back(squared, entity);
    }
    std::ranges::sort(found);
    if (region.nearest() != 0 && region.nearest() < found.size()) found.resize(region.nearest());
    return found;
  }

  ViewCopy content(const View& view) {
    QueryRequest request;
    *request.mutable_selector() = view.selector();
    *request.mutable_fields() = view.fields();
    ViewCopy matches;
    each_table(request, [&](const Table& table) { apply_entered(matches, table); });
    if (!view.has_region()) return matches;
    ViewCopy kept;
    for (const auto& [squared, entity] : inside(view.region(), matches))
      kept[entity] = matches[entity];
    return kept;
  }

  const Daemon& daemon_;
};

/// Generates random writes and views from a seed.
class RandomActions {
 public:
  RandomActions(const Daemon& daemon, unsigned seed) : daemon_(daemon), random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }
  std::string one_of(const Lines& choices) { return choices[below(choices.size())]; }
  std::uint64_t random_entity() {
    const Ids alive = daemon_.select("{}");
    return alive[below(alive.size())];
  }

  std::string some_ids() {
    std::string ids = "0";
    for (const std::uint64_t entity : daemon_.select("{}")) {
      if (below(2) == 0) ids += ", " + std::to_string(entity);
    }
    return ids;
  }

  /// Most coordinates are small integers, which produce ties and hit region edges. The rest are
  /// extreme values.
  std::string coordinate() {
    return below(20) == 0 ? one_of({"1e-30", "16777216", "-3e38", "1e20", "4096"})
                          : std::to_string(static_cast<int>(below(21)) - 10);
  }

  std::string component() {
    const Lines numbers{coordinate(), coordinate(),
                        one_of({coordinate(), coordinate(), "1e300", "-1.7e308", "1e-320"}),
                        std::to_string(below(6))};
    return substitute(one_of({"Place: {x: $0, y: $1, z: $2}", "Place: {x: $0}", "Adrift: {}",
                              "Rank: {value: $3}", "Beacon: {x: $0, y: $1, label: 'n$3'}"}),
                      numbers);
  }

  void spawn() {
    const std::uint64_t entity =
        daemon_.spawn("{components: {Place: {x: $0, y: $1}}}", coordinate(), coordinate());
    daemon_.call<UpdateRequest>("{entities: [$0], set: {$1}}", entity, component());
  }

  /// Makes exactly one revision.
  void change_world(std::uint64_t leader) {
    const std::uint64_t entity = random_entity();
    const auto update = [&](const std::string& terms) {
      daemon_.call<UpdateRequest>("{entities: [$0], $1}", entity, terms);
    };
    switch (below(8)) {
      case 0:
        daemon_.spawn("{count: $0, components: {$1}}", 1 + below(3), component());
        return;
      case 1:
        daemon_.call<DespawnRequest>("{entities: [$0]}",
                                     entity == leader ? daemon_.select("{}").back() : entity);
        return;
      case 2:
        return update(
            one_of({"remove: ['Place', 'Adrift']", "remove: ['Rank']", "remove: ['Beacon']",
                    "unrelate: [{type: 'Escorts', anyTarget: true}]"}));
      case 3:
        return update(substitute("relate: [{type: 'Escorts', target: $0}]", leader));
      case 4:
      case 5:
        return update("set: {" + component() + "}");
      default:
        daemon_.step();
    }
  }

  View view(std::uint32_t id, std::uint64_t leader) {
    const auto between = [](const std::string& field, const std::string& low,
                            const std::string& high) {
      return substitute(
          "{field: '$0', op: 'OP_GT', value: $1}, {field: '$0', op: 'OP_LE', value: $2}", field,
          low, high);
    };
    const std::string selector = substitute(
        one_of({"", "", "allOf: ['Rank']", "noneOf: ['Beacon']",
                "allOf: ['Beacon'], noneOf: ['Adrift']", "related: [{type: 'Escorts', target: $0}]",
                "related: [{type: 'Escorts', anyTarget: true}]",
                "notRelated: [{type: 'Escorts', target: $0}]", "entities: {ids: [$4]}",
                "entities: {ids: [$4]}, related: [{type: 'Escorts', target: $0}]",
                "where: [{field: 'Rank.value', value: $1}]",
                "where: [{field: 'Beacon.label', value: 'n$1'}]",
                "where: [{field: 'Rank.value', op: 'OP_LT', value: $1}]",
                "where: [" + between("Beacon.label", "'n$1'", "'n4'") + "]",
                "where: [" + between("Place.y", "-6", "$1") + ", " +
                    between("Place.x", "-8", "$3") + "]",
                "where: [" + between("Place.x", "$2", "$3") + "]"}),
        leader, below(6), coordinate(), coordinate(), some_ids());
    auto result =
        parse<View>("{id: $0, selector: {$1}, fields: [$2]}", id, selector,
                    one_of({"", "'Place'", "'Place.x', 'Rank'", "'Beacon', 'Adrift', 'Place.z'"}));
    if (below(4) == 0) return result;
    Region& region = *result.mutable_region() =
        parse<Region>("{axes: [$0], radius: $1, nearest: $2}",
                      one_of({"'Place.x', 'Place.y'", "'Place.x', 'Place.y'",
                              "'Place.x', 'Place.y', 'Place.z'", "'Beacon.x', 'Place.y'"}),
                      one_of({"0", "1", "5", "5", "7.5", "1e21", "1e200"}),
                      one_of({"0", "0", "1", "4", "4000000000"}));
    if (below(2) == 0) region.set_follow(random_entity());
    while (region.follow() == 0 && region.center_size() < region.axes_size())
      region.add_center(std::stod(coordinate()));
    return result;
  }

 private:
  const Daemon& daemon_;
  std::minstd_rand random_;
};

View random_smallholding_view(RandomActions& actions, std::uint32_t id) {
  const std::string selector =
      actions.one_of({"", "", "where: [{field: 'Shed.x', op: 'OP_LT', value: 5}]",
                      "notRelated: [{type: 'Lends', anyTarget: true}]",
                      "entities: {ids: [" + actions.some_ids() + "]}"});
  return parse<View>(
      "{id: $0, selector: {$1}, fields: [$2], relations: [$3], resources: [$4]}", id, selector,
      actions.one_of({"'Shed'", "'Shed'", "'Shed.tools.1', 'Shed.beds.0', 'Shed.held.charms'"}),
      actions.one_of({"", "'Lends'", "'Lends'", "'Lends.days', 'Lends.tools.0.wear'"}),
      actions.one_of({"", "'Market.stock'", "'Market.day', 'Market.stalls', 'Market.stock'"}));
}

/// Returns the lines that a replica of the view should have, from Query and Get.
Lines expected_lines(const Smallholding& world, const View& view) {
  QueryRequest request;
  *request.mutable_selector() = view.selector();
  *request.mutable_fields() = view.fields();
  *request.mutable_relations() = view.relations();
  Lines lines = Replica(world.daemon, request).lines();
  if (!view.resources().empty()) lines.emplace_back("Market");
  for (const std::string& name : view.resources()) {
    lines.back() +=
        ' ' + name + '=' + text_of(world.resource_field("Market", name.substr(name.find('.') + 1)));
  }
  return lines;
}

}  // namespace

TEST_CASE("deltas alone keep nested values, relations and resources equal to Query and Get") {
  const unsigned seed = GENERATE(1U, 2U);
  CAPTURE(seed);
  const Smallholding world(std::to_string(seed));
  RandomActions actions(world.daemon, seed);
  world.daemon.spawn("{count: 5}");
  Watcher watcher(world.daemon, "{}");
  Views views;
  for (int round = 0; round < 40; ++round) {
    if (round < 3 || actions.below(6) == 0) {
      WatchRequest request;
      *request.add_set() = views[round % 3] = random_smallholding_view(actions, round % 3);
      watcher.send(request);
    }
    if (actions.below(10) == 0) {
      world.daemon.call<DespawnRequest>("{entities: [$0]}", actions.random_entity());
      world.daemon.spawn();
    }
    world.play("Stir", substitute("seed: $0", actions.below(1'000'000)));
    for (const auto& [id, view] : views) {
      CAPTURE(round, view);
      REQUIRE(watcher.lines(id) == expected_lines(world, view));
    }
  }
  std::size_t edits = 0;
  for (const auto& [id, replica] : watcher.replicas) edits += replica.edits_applied();
  CHECK(edits > 500);
}

TEST_CASE("every frame makes each copy equal to a brute-force query at its stamp") {
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
  CAPTURE(seed);
  const Daemon daemon(
      {"--paused", "--plugin", test_plugin("drift"), "--workers", std::to_string(seed)});
  RandomActions actions(daemon, seed);
  Oracle oracle(daemon);
  const std::uint64_t leader = daemon.spawn("{components: {Place: {}}}");
  for (int i = 0; i < 60; ++i) actions.spawn();

  Watcher watcher(daemon, "{}");
  Views views;
  std::uint64_t requests = 1;
  std::map<std::pair<std::uint64_t, std::uint64_t>, ViewCopies> expected;
  std::size_t rows_checked = 0;
  const auto check_frames = [&] {
    const auto present = std::pair(daemon.status().stamp().revision(), requests);
    expected.try_emplace(present, oracle.contents(views));
    for (std::pair<std::uint64_t, std::uint64_t> at; at != present;) {
      const WatchResponse& frame = watcher.frame();
      at = {frame.stamp().revision(), frame.requests_applied()};
      std::erase_if(watcher.copies, [](const auto& copy) { return copy.second.empty(); });
      CAPTURE(at.first, at.second);
      REQUIRE(watcher.copies == expected.at(at));
      for (const auto& [id, copy] : watcher.copies) rows_checked += copy.size();
    }
  };
  check_frames();

  for (int round = 0; round < 60; ++round) {
    // Watch requests and writes use different connections and could be reordered, so each round
    // sends only one kind.
    const bool moves_views = actions.below(2) == 0;
    // No frame is read during these steps, which simulates a stalled client.
    for (std::size_t steps = 1 + actions.below(3); steps > 0; --steps) {
      if (moves_views) {
        WatchRequest request;
        if (actions.below(3) == 0) request.add_remove(actions.below(8));
        for (const std::uint32_t id : request.remove()) views.erase(id);
        const auto id = static_cast<std::uint32_t>(actions.below(8));
        *request.add_set() = views[id] = actions.view(id, leader);
        watcher.send(request);
        ++requests;
      } else {
        actions.change_world(leader);
      }
      expected[{daemon.status().stamp().revision(), requests}] = oracle.contents(views);
    }
    check_frames();
  }
  CHECK(rows_checked > 1000);
}

TEST_CASE("a region finds the nearest matches of a rare component and of a large relation") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("drift"), "--workers", "3"});
  const std::uint64_t leader = daemon.spawn();
  auto spawn_request = parse<SpawnRequest>(
      "{relations: [{type: 'Escorts', target: $0}], columns: [{field: 'Place.x'}, {field: "
      "'Place.y'}]}",
      leader);
  std::minstd_rand random(5);
  for (int i = 0; i < 6000; ++i) {
    const double scale = i % 100 == 0 ? std::pow(10, i / 200) : 1;
    for (Column& axis : *spawn_request.mutable_columns())
      axis.add_floats(static_cast<float>(scale * static_cast<double>(random() % 300)));
  }
  daemon.client.call(spawn_request);
  for (const int x : {-50, 400, 500}) daemon.spawn("{components: {Place: {x: $0}, Rank: {}}}", x);

  const std::string around = "axes: ['Place.x', 'Place.y'], center: [100, 100]";
  const auto request = parse<WatchRequest>(
      R"({set: [{id: 1, selector: {allOf: ['Rank']}, region: {$0, radius: 1e40, nearest: 2}},
                {id: 2, selector: {related: [{type: 'Escorts', target: $1}]}, region: {$0, radius: 20}},
                {id: 3, region: {$0, radius: 1e40, nearest: 1500}}]})",
      around, leader);
  Views views;
  for (const View& view : request.set()) views[view.id()] = view;
  Watcher watcher(daemon, request);
  watcher.catch_up();
  CHECK(watcher.copies.size() == 3);
  CHECK((watcher.copies == Oracle(daemon).contents(views)));
}

TEST_CASE("many players' own units are found in huge regions, and in rectangles") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("drift"), "--workers", "2"});
  auto units = parse<SpawnRequest>(
      "{columns: [{field: 'Place.x'}, {field: 'Place.y'}, {field: 'Rank.value'}]}");
  std::minstd_rand random(6);
  for (int i = 0; i < 2000; ++i) {
    for (const int axis : {0, 1})
      units.mutable_columns(axis)->add_floats(static_cast<float>(random() % 100));
    units.mutable_columns(2)->add_ints(i % 50);
  }
  daemon.client.call(units);

  Views views;
  WatchRequest request;
  for (std::uint32_t id = 0; id < 24; ++id) {
    const char* const own = R"(selector: {where: [{field: 'Rank.value', value: $0}]},
        region: {axes: ['Place.x', 'Place.y'], center: [$0, 0], radius: 90, nearest: $1})";
    const char* const rectangle = R"(selector: {where: [
        {field: 'Place.x', op: 'OP_GE', value: $0}, {field: 'Place.y', op: 'OP_GE', value: $0},
        {field: 'Place.x', op: 'OP_LE', value: 40}, {field: 'Place.y', op: 'OP_LE', value: 25}]})";
    *request.add_set() = views[id] =
        parse<View>("{id: $0, fields: ['Place'], $1}", id,
                    substitute(id % 2 == 0 ? own : rectangle, id, id % 4));
  }
  Watcher watcher(daemon, request);
  watcher.catch_up();
  CHECK(watcher.copies.size() == 24);
  CHECK((watcher.copies == Oracle(daemon).contents(views)));
}

}  // namespace orrery::e2e
