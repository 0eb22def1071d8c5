#include "testing/test_runner.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "testing/difference.hpp"

namespace orrery::detail {
namespace {

template <class T>
void erase_marked(std::vector<T>& items, const std::vector<bool>& marked) {
  std::vector<T> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!marked[i]) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
}

}  // namespace

TestRunner::TestRunner(TestPlugin plugin, TestOptions options)
    : plugin_(std::move(plugin)),
      options_(std::move(options)),
      game_(std::make_unique<GameInstance>(plugin_, options_, options_.app.workers)) {
  const std::uint64_t built = options_.replicas.empty() ? 0 : host::checksum_of_world(game_->app());
  game_->start(wall_time_of(0));
  for (const std::size_t workers : options_.replicas) {
    GameInstance replica(plugin_, options_, workers);
    if (host::checksum_of_world(replica.app()) != built) {
      throw TestFailure("the build function is not deterministic: it made two different worlds");
    }
    replica.start(wall_time_of(0));
    require_same(replica, "started afresh");
  }
  take_failures();
}

TestRunner::~TestRunner() {
  if (game_->failures.empty() || options_.allow_throws || std::uncaught_exceptions() != 0) return;
  std::fprintf(stderr, "a TestGame ends with a failure that no call has reported: %s\n",
               game_->failures[0].c_str());
  std::abort();
}

App& TestRunner::app() {
  take_failures();
  return game_->app();
}

TestVerdict TestRunner::queue(const Value& input, Entity sender) {
  return track(input.type().name(), app().world().emit_tracked(input, sender));
}

TestVerdict TestRunner::track(std::string input, Receipt receipt) {
  game_->receipts.push_back(std::move(receipt));
  inputs_.push_back(std::move(input));
  handed_out_.push_back(std::make_shared<Receipt>(game_->receipts.back()));
  return {inputs_.back(), handed_out_.back()};
}

std::string TestRunner::world_name() {
  const std::string& name = app().world().name();
  if (name.empty()) throw TestFailure("a game needs a TestOptions::world_name to reach another");
  return name;
}

std::size_t TestRunner::deliver_to(TestRunner& other) {
  const std::string from = world_name();
  const std::string to = other.world_name();
  Delivered& delivered = delivered_[to];
  const host::EncodedMessages encoded =
      host::encode_messages(app(), to, {.after = delivered.empty() ? 0 : delivered.back().first});
  const std::vector<host::Delivery> deliveries = host::deliver_messages(other.app(), from, encoded);
  for (std::size_t i = 0; i < deliveries.size(); ++i) {
    delivered.emplace_back(encoded.messages[i].id,
                           other.track("a message from " + from, deliveries[i].receipt));
  }
  return deliveries.size();
}

std::size_t TestRunner::take_verdicts_from(TestRunner& other) {
  const std::string to = other.world_name();
  Delivered& delivered = delivered_[to];
  std::size_t taken = 0;
  for (; !delivered.empty(); delivered.pop_front(), ++taken) {
    const auto& [id, tracked] = delivered.front();
    const std::optional<Verdict> verdict = tracked.receipt_->verdict();
    if (!verdict) break;
    host::answer_message(game_->app(), to, host::encode_verdict(other.app(), id, *verdict));
  }
  take_failures();
  return taken;
}

double TestRunner::wall_time_of(std::uint64_t tick) const {
  return options_.wall_time + static_cast<double>(tick) / options_.app.tick_rate;
}

void TestRunner::tick(std::uint64_t count) {
  take_failures();
  Instances replicas;
  std::string origin;
  for (; count > 0; --count) {
    const std::uint64_t last = game_->app().world().tick().number;
    if (replicas.size() != options_.replicas.size()) {
      replicas = restore(options_.replicas);
      origin = "restored before tick " + std::to_string(last + 1);
    }
    const double now = wall_time_of(last + 1);
    game_->tick(now);
    for (const auto& replica : replicas) {
      replica->tick(now);
      require_same(*replica, origin);
    }
    drop_final_receipts(replicas);
    if (count_writers()) replicas.clear();
    take_failures();
  }
}

TestRunner::Instances TestRunner::restore(std::span<const std::size_t> workers) {
  host::Image image;
  host::save_image(game_->app(), game_->receipts, image);
  Instances copies;
  for (const std::size_t count : workers) {
    copies.push_back(std::make_unique<GameInstance>(plugin_, options_, count));
    copies.back()->restore(*game_, image);
  }
  return copies;
}

void TestRunner::require_same(GameInstance& replica, const std::string& origin) {
  const std::string difference = describe_difference(*game_, replica, inputs_);
  replica.failures.clear();
  if (difference.empty()) return;
  std::ranges::move(std::exchange(game_->failures, {}), std::back_inserter(failures_));
  const std::uint64_t tick = game_->app().world().tick().number;
  const std::size_t workers = replica.app().workers();
  throw TestFailure((tick == 0 ? "the start" : "tick " + std::to_string(tick)) +
                    " is not deterministic: " + difference + " in a replica with " +
                    std::to_string(workers) + (workers == 1 ? " worker, " : " workers, ") + origin +
                    "; look for a static, a captured variable, rand(), a clock or an address");
}

bool TestRunner::count_writers() {
  const std::vector<std::uint32_t> wrote = game_->checksum.tags();
  bool any = false;
  for (const host::Checksum::Writer& writer : game_->checksum.writers) {
    any |= std::has_single_bit(++runs_[{writer.name, std::ranges::count(wrote, writer.tag) != 0}]);
  }
  return any;
}

void TestRunner::drop_final_receipts(const Instances& replicas) {
  std::vector<bool> is_final;
  is_final.reserve(game_->receipts.size());
  for (const Receipt& receipt : game_->receipts) is_final.push_back(receipt.verdict().has_value());
  erase_marked(inputs_, is_final);
  erase_marked(handed_out_, is_final);
  erase_marked(game_->receipts, is_final);
  for (const auto& replica : replicas) erase_marked(replica->receipts, is_final);
}

void TestRunner::restart() {
  take_failures();
  game_ = std::move(restore({&options_.app.workers, 1})[0]);
  for (std::size_t i = 0; i < handed_out_.size(); ++i) *handed_out_[i] = game_->receipts[i];
}

void TestRunner::set_asset(const std::string& name, std::string bytes) {
  take_failures();
  game_->set_asset(name, bytes);
  options_.assets[name] = std::move(bytes);
}

std::span<const std::string> TestRunner::failures() {
  if (options_.allow_throws) take_failures();
  return failures_;
}

void TestRunner::take_failures() {
  std::string text;
  for (std::string& line : std::exchange(game_->failures, {})) {
    text.append(text.empty() ? "" : "\n").append(line);
    failures_.push_back(std::move(line));
  }
  if (!text.empty() && !options_.allow_throws) throw TestFailure(text);
}

}  // namespace orrery::detail
