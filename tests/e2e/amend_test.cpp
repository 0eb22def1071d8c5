#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// Has a relation and a resource that hold lists, and two entities that are related to a third.
class TradeFixture {
 public:
  TradeFixture() {
    const std::string fields =
        "[{name: 'rounds', type: 'FIELD_TYPE_I32'},"
        " {name: 'offers', type: 'FIELD_TYPE_LIST', element: {type: 'FIELD_TYPE_I32'}}]";
    daemon.call<DefineTypeRequest>("{schema: {name: 'Trades', kind: 'KIND_RELATION', fields: $0}}",
                                   fields);
    daemon.call<DefineTypeRequest>("{schema: {name: 'Market', kind: 'KIND_RESOURCE', fields: $0}}",
                                   fields);
    const char* trader = "{relations: [{type: 'Trades', target: '$0', value: $1}]}";
    first = daemon.spawn(trader, shop, "{rounds: 1, offers: [10, 20]}");
    second = daemon.spawn(trader, shop, "{rounds: 2, offers: [30]}");
  }

  /// Returns an Update that amends the relations of both entities.
  [[nodiscard]] UpdateRequest amending(const std::string& value,
                                       const std::string& expect = "") const {
    return parse<UpdateRequest>(
        "{entities: ['$0', '$1'], amend: [{type: 'Trades', target: '$2', value: $3}],"
        " expect: [$4]}",
        first, second, shop, value, expect);
  }
  [[nodiscard]] google::protobuf::Struct trades_of(std::uint64_t source) const {
    return daemon.get(source).relations(0).value();
  }

  Sandbox daemon;
  std::uint64_t shop = daemon.spawn();
  std::uint64_t first = 0;
  std::uint64_t second = 0;
};

}  // namespace

TEST_CASE_METHOD(TradeFixture, "amending a relation keeps what it does not name") {
  daemon.client.call(amending("{'offers.1': 5}"));
  CHECK_THAT(trades_of(first), Is("{rounds: 1, offers: [10, 5]}"));
  CHECK_THAT(trades_of(second), Is("{rounds: 2, offers: [30, 5]}"));
  daemon.client.call(amending("{rounds: 9}"));
  CHECK_THAT(trades_of(first), Is("{rounds: 9, offers: [10, 5]}"));
}

TEST_CASE_METHOD(TradeFixture, "an amendment that fails for one entity changes none") {
  CHECK_THAT(daemon.failure_status(amending("{'offers.2': 5}")),
             StartsWith("INVALID_ARGUMENT") && Contains("Trades.offers"));
  UpdateRequest twice = amending("{}");
  twice.mutable_amend()->MergeFrom(amending("{}").amend());
  CHECK_THAT(daemon.failure_status(twice), Contains("is amended twice"));
  daemon.call<UpdateRequest>("{entities: ['$0'], unrelate: [{type: 'Trades', anyTarget: true}]}",
                             second);
  CHECK_THAT(daemon.failure_status(amending("{rounds: 9}")),
             StartsWith("NOT_FOUND") && Contains("has no Trades"));
  daemon.call<DespawnRequest>("{entities: ['$0']}", shop);
  CHECK_THAT(daemon.failure_status(amending("{rounds: 9}")), StartsWith("NOT_FOUND"));
}

TEST_CASE_METHOD(TradeFixture, "an expectation can guard a relation that is amended") {
  for (const char* unmet : {"{field: 'Trades.offers.1', value: null}",
                            "{field: 'Trades.offers.1', op: 'OP_NE', value: 7}",
                            "{field: 'Trades.rounds', op: 'OP_LT', value: 2}"}) {
    CHECK_THAT(daemon.failure_status(amending("{rounds: 9}", unmet)), StartsWith("ABORTED"));
  }
  daemon.client.call(amending("{rounds: 9}", "{field: 'Trades.offers.0', op: 'OP_GE', value: 10}"));
  CHECK_THAT(trades_of(second), Is("{rounds: 9, offers: [30]}"));
  CHECK_THAT(daemon.failure_status(amending("{}", "{field: 'Likes.amount', value: 1}")),
             StartsWith("INVALID_ARGUMENT") && Contains("`amend`"));
}

TEST_CASE_METHOD(TradeFixture, "an expectation can guard a resource") {
  const auto append = parse<UpdateRequest>(
      "{resources: {Market: {'offers.0': 4}}, expect: [{field: 'Market.offers.0', value: null}]}");
  daemon.client.call(append);
  CHECK_THAT(daemon.resource("Market"), Is("{rounds: 0, offers: [4]}"));
  CHECK(daemon.failure_status(append) ==
        "ABORTED: the expectation on Market.offers.0 does not hold");
}

}  // namespace orrery::e2e
